package spec

import "testing"

func TestNames(t *testing.T) {
	for name, want := range map[string][5]string{
		"Resize":       {"Resize", "ResizePool", "NewResizePool", "resizePool", "resize_pool.gen.go"},
		"ResizePool":   {"Resize", "ResizePool", "NewResizePool", "resizePool", "resize_pool.gen.go"},
		"resizePool":   {"resize", "resizePool", "newResizePool", "resizePool", "resize_pool.gen.go"},
		"HTTPFetch":    {"HTTPFetch", "HTTPFetchPool", "NewHTTPFetchPool", "httpFetchPool", "http_fetch_pool.gen.go"},
		"IO":           {"IO", "IOPool", "NewIOPool", "ioPool", "io_pool.gen.go"},
		"fetchURLs":    {"fetchURLs", "fetchURLsPool", "newFetchURLsPool", "fetchURLsPool", "fetch_urls_pool.gen.go"},
		"IPv6Scan":     {"IPv6Scan", "IPv6ScanPool", "NewIPv6ScanPool", "ipv6ScanPool", "ipv6_scan_pool.gen.go"},
		"S3Upload":     {"S3Upload", "S3UploadPool", "NewS3UploadPool", "s3UploadPool", "s3_upload_pool.gen.go"},
		"Select":       {"Select", "SelectPool", "NewSelectPool", "selectPool", "select_pool.gen.go"},
		"Map":          {"Map", "MapPool", "NewMapPool", "mapPool", "map_pool.gen.go"},
		"type":         {"type", "typePool", "newTypePool", "typePool", "type_pool.gen.go"},
		"Pool":         {"Pool", "PoolPool", "NewPoolPool", "poolPool", "pool_pool.gen.go"},
		"Spool":        {"Spool", "SpoolPool", "NewSpoolPool", "spoolPool", "spool_pool.gen.go"},
		"load_test":    {"load_test", "load_testPool", "newLoad_testPool", "load_testPool", "load_test_pool.gen.go"},
		"BuildWindows": {"BuildWindows", "BuildWindowsPool", "NewBuildWindowsPool", "buildWindowsPool", "build_windows_pool.gen.go"},
		"Über":         {"Über", "ÜberPool", "NewÜberPool", "überPool", "über_pool.gen.go"},
	} {
		n := mustParse(t, "pools: {"+name+": {task: Job}}").Pools[0].Names
		if got := [5]string{n.Base, n.Pool, n.Constructor, n.Prefix, n.File}; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
