package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReportGivesMedianRangeAndAdvantage(t *testing.T) {
	r := result{workload: "single", peer: centrifugoName, runs: 3}
	for _, cost := range []float64{90, 10, 20} {
		r.ours.add([]figure{{"cost", cost, micros}, {"speed", 3000, rate}})
		r.theirs.add([]figure{{"cost", 50, micros}, {"speed", 1000, rate}})
	}
	var table strings.Builder
	if err := r.print(&table); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(table.String()), " ")
	for _, want := range []string{"cost 20 µs (10 to 90) 50 µs (50 to 50) 2.50×", "1000 /s (1000 to 1000) 3.00×"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestChartDrawsEachPairToScale(t *testing.T) {
	r := result{workload: "idle", peer: centrifugoName, runs: 1}
	r.ours.add([]figure{{"memory", 10, kilobytes}})
	r.theirs.add([]figure{{"memory", 40, kilobytes}})
	file := filepath.Join(t.TempDir(), "chart.svg")
	if err := saveChart(file, []result{r}); err != nil {
		t.Fatal(err)
	}
	svg, err := os.ReadFile(file)
	for _, want := range []string{`width="95.0"`, `width="380.0"`, ">10 KB<", ">40 KB<", ">4.00×<"} {
		if !strings.Contains(string(svg), want) {
			t.Errorf("no %s in the chart (%v)", want, err)
		}
	}
}
