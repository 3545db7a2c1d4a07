package main

import (
	"bytes"
	_ "embed"
	"errors"
	"os"
	"text/template"
)

//go:embed chart.svg.tmpl
var chartSource string

// The chart's layout, in pixels.
const (
	chartTop   = 76
	pairHeight = 64
	barSpace   = 380.0
)

// A bar's length is the median, and its whisker runs over all runs.
type bar struct {
	Y                       int
	Color, Label            string
	Median, Least, Greatest float64
}

type barPair struct {
	Y                int
	Workload, Figure string
	Advantage        float64
	Bars             []bar
}

// saveChart draws the headline of each workload that Centrifugo ran, each pair on a scale of its own.
func saveChart(path string, results []result) error {
	var pairs []barPair
	for _, r := range results {
		if r.peer != centrifugoName {
			continue
		}
		ours, theirs := r.ours[0], r.theirs[0]
		scale := barSpace / max(ours.greatest(), theirs.greatest())
		draw := func(figure row, y int, color string) bar {
			return bar{y, color, figure.summary(), figure.median() * scale, figure.least() * scale, figure.greatest() * scale}
		}
		pairs = append(pairs, barPair{
			Y: chartTop + len(pairs)*pairHeight, Workload: r.workload, Figure: ours.name, Advantage: ours.advantage(theirs),
			Bars: []bar{draw(ours, 0, "#4f6bed"), draw(theirs, 22, "#b6bdc8")},
		})
	}
	if len(pairs) == 0 {
		return errors.New("--chart: no workload was compared with Centrifugo")
	}
	var svg bytes.Buffer
	err := template.Must(template.New("chart").Parse(chartSource)).Execute(&svg, map[string]any{
		"Pairs": pairs, "Runs": results[0].runs, "Height": chartTop + len(pairs)*pairHeight,
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o644)
}
