package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
)

// A row is one figure over all runs, its values sorted.
type row struct {
	name, unit string
	values     []float64
}

func (r row) least() float64    { return r.values[0] }
func (r row) greatest() float64 { return r.values[len(r.values)-1] }

func (r row) median() float64 {
	return (r.values[(len(r.values)-1)/2] + r.values[len(r.values)/2]) / 2
}

// advantage is how many times better r's median is than the peer's.
func (r row) advantage(peer row) float64 {
	if r.unit == rate {
		return r.median() / peer.median()
	}
	return peer.median() / r.median()
}

func (r row) summary() string { return rounded(r.median()) + " " + r.unit }

func (r row) String() string {
	if len(r.values) == 1 {
		return r.summary()
	}
	return fmt.Sprintf("%s (%s to %s)", r.summary(), rounded(r.least()), rounded(r.greatest()))
}

// rounded keeps three digits, and all of those before the point.
func rounded(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

// A series is what one product's runs of a workload measured.
type series []row

// add takes one run. Every run notes the same figures in the same order.
func (s *series) add(figures []figure) {
	for i, f := range figures {
		if i == len(*s) {
			*s = append(*s, row{name: f.name, unit: f.unit})
		}
		r := &(*s)[i]
		r.values = append(r.values, f.value)
		slices.Sort(r.values)
	}
}

// A result is a workload's outcome. With a peer, both series have the same rows.
type result struct {
	workload, peer string
	runs           int
	ours, theirs   series
}

func (r result) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\n", r.workload)
	if r.runs > 1 {
		fmt.Fprintf(table, ", median (range) of %d runs", r.runs)
	}
	fmt.Fprint(table, "\tBelfry")
	if r.peer != "" {
		fmt.Fprintf(table, "\t%s\tBelfry's advantage", r.peer)
	}
	for i, ours := range r.ours {
		fmt.Fprintf(table, "\n  %s\t%s", ours.name, ours)
		if r.peer != "" {
			fmt.Fprintf(table, "\t%s\t", r.theirs[i])
			if ours.unit != factor && ours.median() > 0 && r.theirs[i].median() > 0 {
				fmt.Fprintf(table, "%.2f×", ours.advantage(r.theirs[i]))
			}
		}
	}
	fmt.Fprint(table, "\n\n")
	return table.Flush()
}
