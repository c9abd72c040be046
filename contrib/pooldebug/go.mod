module github.com/poolgen/poolgen/contrib/pooldebug

go 1.26.0

require github.com/poolgen/poolgen v0.0.0

require (
	github.com/dave/jennifer v1.7.1 // indirect
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
	gopkg.in/yaml.v3 v3.0.1 // indirect
)

replace github.com/poolgen/poolgen => ../..

tool github.com/poolgen/poolgen/cmd/poolgen
