package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/report"
)

// race holds each contender's entry in one workload. Those with the same placement share one.
type race map[string]*entry

// ratios compares two contenders lap by lap, because the machine's speed drifts within minutes.
func (r race) ratios(of, to string) []float64 {
	ratios := slices.Clone(r[of].rates)
	for lap := range ratios {
		ratios[lap] /= r[to].rates[lap]
	}
	return ratios
}

func (r race) ratio(of, to string) float64 { return report.Median(r.ratios(of, to)) }

func (r race) print(title string, contenders []string) {
	fmt.Printf("\n%s: acked tuples a second, and the ratio to the first, as median (least to most)\n", title)
	width := len(slices.MaxFunc(contenders, func(a, b string) int { return len(a) - len(b) }))
	for _, name := range contenders {
		e, ratios := r[name], r.ratios(name, contenders[0])
		placement := e.placement
		if e.contender != name {
			placement = "the same placement as " + e.contender
		}
		fmt.Printf("  %-*s %7.0f (%6.0f to %6.0f)  %.2f (%.2f to %.2f)  %s\n", width, name,
			report.Median(e.rates), slices.Min(e.rates), slices.Max(e.rates),
			report.Median(ratios), slices.Min(ratios), slices.Max(ratios), placement)
	}
	if r["flow"] != nil {
		fmt.Printf("  flow gives %s.\n", describeGains([]race{r}, contenders))
	}
}

// meanGain is the geometric mean of flow's ratios to the peer.
func meanGain(races []race, peer string) float64 {
	product := 1.0
	for _, r := range races {
		product *= r.ratio("flow", peer)
	}
	return math.Pow(product, 1/float64(len(races)))
}

func describeGains(races []race, contenders []string) string {
	var gains []string
	for _, peer := range contenders {
		if peer != "flow" {
			gains = append(gains, fmt.Sprintf("%.2f times %s", meanGain(races, peer), peer))
		}
	}
	return strings.Join(gains, "; ")
}
