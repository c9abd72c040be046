package main

import (
	"strings"
	"testing"
)

func TestPrintTable(t *testing.T) {
	w := workload{name: "demo", about: "made up", tasks: 8, contenders: []contender{{name: "generated"}, {name: "rival"}}}
	rows := []row{
		{cell{1, 2}, []samples{{900, 9, 10, 11, 8}, {20}}},
		{cell{4, 64}, []samples{{50, 30}, {320, 320}}},
	}
	const want = `
demo: made up (8 tasks a run)
                 P1 W2     P4 W64  geomean
  generated  10.0 ±10%  40.0 ±12%     20.0
      rival   20.0 ±0%  320.0 ±0%     80.0
      ratio       2.00       8.00     4.00
`
	var got strings.Builder
	if err := printTable(&got, w, rows); err != nil {
		t.Fatal(err)
	}
	if got.String() != want {
		t.Errorf("printed%s\nwant%s", &got, want)
	}
}
