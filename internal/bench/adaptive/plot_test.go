//go:build withpools

package adaptive

import (
	"fmt"
	"strings"
)

const (
	plottedSeed = 0

	imageWidth, imageHeight = 830, 360
	plotLeft, plotRight     = 60, 810
	plotTop, plotBottom     = 64, 310
	runsPerGridLine         = 10

	gridStyle     = `stroke="#e3e6ea"`
	capacityStyle = `stroke="#6b747e" stroke-width="2" stroke-dasharray="6 4"`
	limitStyle    = `stroke="#0b6fbd" stroke-width="1.5"`
)

// plot draws the limit and the capacity over time. Its own white background keeps it legible on a dark page.
func plot(seconds []moment) string {
	var limits, capacities []int
	highest := 0
	for _, second := range seconds {
		limits = append(limits, second.limit)
		capacities = append(capacities, second.capacity)
		highest = max(highest, second.limit, second.capacity)
	}
	c := &canvas{seconds: len(seconds), runs: (highest/runsPerGridLine + 1) * runsPerGridLine}

	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" fill="#222">`+"\n", imageWidth, imageHeight)
	fmt.Fprintln(c, `<rect width="100%" height="100%" fill="#fff"/>`)
	c.text(12, 24, `font-size="15" font-weight="bold"`, "The limit follows a queueing backend whose capacity halves and returns")
	c.legend(plotLeft, limitStyle, "the pool's Stats.Limit")
	c.legend(plotLeft+200, capacityStyle, "the backend's capacity")
	c.axes()
	c.steps(capacityStyle, capacities)
	c.steps(limitStyle, limits)
	fmt.Fprintln(c, "</svg>")
	return c.String()
}

// A canvas is an SVG image whose axes go from zero to so many seconds and runs.
type canvas struct {
	strings.Builder
	seconds, runs int
}

func (c *canvas) x(second int) int { return plotLeft + (plotRight-plotLeft)*second/c.seconds }
func (c *canvas) y(runs int) int   { return plotBottom - (plotBottom-plotTop)*runs/c.runs }

func (c *canvas) text(x, y int, attributes string, content any) {
	fmt.Fprintf(c, `<text x="%d" y="%d" %s>%v</text>`+"\n", x, y, attributes, content)
}

func (c *canvas) path(style, commands string) {
	fmt.Fprintf(c, `<path d="%s" fill="none" %s/>`+"\n", commands, style)
}

func (c *canvas) legend(x int, style, label string) {
	const y = plotTop - 18
	c.path(style, fmt.Sprintf("M%d %dh26", x, y))
	c.text(x+32, y+4, `text-anchor="start"`, label)
}

func (c *canvas) axes() {
	for runs := 0; runs <= c.runs; runs += runsPerGridLine {
		c.path(gridStyle, fmt.Sprintf("M%d %dH%d", plotLeft, c.y(runs), plotRight))
		c.text(plotLeft-8, c.y(runs)+4, `text-anchor="end"`, runs)
	}
	for minute := 0; 60*minute <= c.seconds; minute++ {
		x := c.x(60 * minute)
		c.path(gridStyle, fmt.Sprintf("M%d %dV%d", x, plotTop, plotBottom))
		c.text(x, plotBottom+18, `text-anchor="middle"`, minute)
	}
	c.text((plotLeft+plotRight)/2, plotBottom+38, `text-anchor="middle"`, "minutes from a cold start")
	c.text(-(plotTop+plotBottom)/2, 22, `text-anchor="middle" transform="rotate(-90)"`, "runs at a time")
}

// steps draws a line that holds each value for one second.
func (c *canvas) steps(style string, values []int) {
	var commands strings.Builder
	fmt.Fprintf(&commands, "M%d %d", plotLeft, c.y(values[0]))
	for second := 1; second < len(values); second++ {
		if values[second] != values[second-1] {
			fmt.Fprintf(&commands, "H%dV%d", c.x(second), c.y(values[second]))
		}
	}
	fmt.Fprintf(&commands, "H%d", plotRight)
	c.path(style, commands.String())
}
