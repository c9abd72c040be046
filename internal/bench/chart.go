//go:build withpools

package main

import (
	"fmt"
	"html"
	"strings"
)

const (
	panelsAcross = 3
	nameWidth    = 140
	panelWidth   = 230
	longestBar   = 180
	rowHeight    = 20
	titleHeight  = 40
)

// chart draws a panel of bars for each cell, all on one linear scale from zero.
func (r result) chart() string {
	longest := 0.0
	for _, cells := range r.samples {
		for _, s := range cells {
			longest = max(longest, s.median())
		}
	}
	panelHeight := rowHeight * (len(r.contenders) + 2)

	var svg strings.Builder
	text := func(x, y int, attributes, content string) {
		fmt.Fprintf(&svg, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, html.EscapeString(content))
	}
	fmt.Fprintf(&svg, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\">\n",
		nameWidth+panelsAcross*panelWidth, titleHeight+panelHeight*((len(r.cells)+panelsAcross-1)/panelsAcross))
	svg.WriteString("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n")
	text(12, 24, ` font-size="15" font-weight="bold"`, "Tiny tasks: median "+r.unit+" (shorter is faster)")
	for column, c := range r.cells {
		left, top := nameWidth+panelWidth*(column%panelsAcross), titleHeight+panelHeight*(column/panelsAcross)
		text(left, top+14, ` font-weight="bold"`, fmt.Sprintf("producers: %d, workers: %d", c.producers, c.workers))
		for i, who := range r.contenders {
			y, median, colour := top+rowHeight*(i+1), r.samples[i][column].median(), "#a9b1ba"
			if i == 0 {
				colour = "#0b6fbd"
			}
			if column%panelsAcross == 0 {
				text(left-8, y+12, ` text-anchor="end"`, who.name)
			}
			length := longestBar * median / longest
			fmt.Fprintf(&svg, "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"15\" fill=\"%s\"/>\n", left, y, length, colour)
			text(left+int(length)+5, y+12, "", fmt.Sprintf("%.0f", median))
		}
	}
	return svg.String() + "</svg>\n"
}
