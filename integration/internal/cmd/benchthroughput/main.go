// Command benchthroughput measures, on the lab, the throughput of workloads as each scheduler places them,
// and with the same means how well the model and `stormvane predict` foresee that, and what the metrics plugin costs, and what the runtime brings.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
)

// layout is two nodes, each capped at the CPU that it declares.
type layout struct {
	name       string
	cpuPercent []int
	contenders []string
	// watched means that workers have the metrics plugin, and that Stormvane sees every topology. Conf is for storm.yaml.
	watched bool
	conf    string
}

type workload struct {
	name      string
	executors map[string]int
	// rate is each spout's tuples a second, or zero for as many as it can.
	rate int
	// conf overrides the settings that all have.
	conf lab.Conf
}

const uncappedRAS, writtenOut = "RAS, no heap cap", "node 1 has "

var (
	// The caps add up to 1.8 cores, so that on two the machine is not the limit in their place.
	unequal = []int{45, 135}
	layouts = []layout{
		{name: "unequal", cpuPercent: unequal, contenders: []string{"default", "RAS", uncappedRAS, "idp", "bat", "flow"}},
		{name: "equal", cpuPercent: []int{90, 90}, contenders: []string{"default", "RAS", "idp", "bat", "flow"}},
	}
	workloads = []workload{
		{name: "WordCount", executors: map[string]int{"sentences": 2, "split": 4, "count": 4}},
		{name: "CyberShake", executors: map[string]int{"numbers": 2, "distribute": 2, "left": 3, "right": 3}},
		{name: "Montage", executors: map[string]int{"numbers": 2, "forward": 2, "pair": 4, "last": 2}},
		{name: "Matrix", executors: map[string]int{"sizes": 2, "matrix": 4, "inverse": 4}},
	}
)

func main() {
	sandbox.Enter(0)
	log.SetFlags(0)
	laps := flag.Int("laps", 7, "turns for each placement")
	only := flag.String("only", "", "run only this part: a layout, a workload, LAYOUT/WORKLOAD, or relocation; "+
		"or instead: model, model/WORKLOAD, predict, predict/WORKLOAD, overhead, runtime or runtime/PART")
	var predicting predictOptions
	flag.Uint64Var(&predicting.seed, "seed", 1, "for predict: draws the sizes to race")
	flag.StringVar(&predicting.library, "library", "", "for predict: keep the profiles in this `folder`, and use those that it has")
	var tried []string
	flag.Func("try", "with -only: race RAS without its heap cap against a placement that gives the first node these `components`, "+
		"such as sentences,split,split; may be repeated", func(components string) error {
		tried = append(tried, writtenOut+components)
		return nil
	})
	flag.Parse()
	if tried != nil && *only == "" {
		log.Fatal("-try needs -only")
	}
	var targets report.Targets
	ran := false
	for _, l := range layouts {
		chosen := slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool {
			return !slices.Contains([]string{"", l.name, w.name, l.name + "/" + w.name}, *only)
		})
		if len(chosen) == 0 {
			continue
		}
		if ran = true; tried != nil {
			l.contenders = append([]string{uncappedRAS}, tried...)
		}
		races, err := raceOn(context.Background(), l, chosen, max(1, *laps))
		if err != nil {
			log.Fatal(err)
		}
		if len(chosen) == len(workloads) && tried == nil {
			judge(&targets, l, races)
		}
	}
	var err error
	switch part, name, _ := strings.Cut(*only, "/"); {
	case *only == "" || *only == "relocation":
		err = benchRelocation(context.Background(), &targets, max(1, *laps))
	case part == "model":
		err = benchModel(context.Background(), &targets, name, max(1, *laps))
	case part == "predict":
		predicting.laps = max(1, *laps)
		err = benchPredict(context.Background(), &targets, name, predicting)
	case part == "runtime":
		err = benchRuntime(context.Background(), &targets, name, max(1, *laps))
	case *only == "overhead":
		err = benchOverhead(context.Background(), &targets)
	case !ran:
		err = fmt.Errorf("-only %s names no part", *only)
	}
	if err != nil {
		log.Fatal(err)
	}
	targets.Exit()
}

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

func (r race) print(l layout, w workload) {
	fmt.Printf("\n%s on %s nodes: acked tuples a second, and the ratio to the first, as median (least to most)\n", w.name, l.name)
	width := len(slices.MaxFunc(l.contenders, func(a, b string) int { return len(a) - len(b) }))
	for _, name := range l.contenders {
		e, ratios := r[name], r.ratios(name, l.contenders[0])
		placement := e.placement
		if e.contender != name {
			placement = "the same placement as " + e.contender
		}
		fmt.Printf("  %-*s %7.0f (%6.0f to %6.0f)  %.2f (%.2f to %.2f)  %s\n", width, name,
			report.Median(e.rates), slices.Min(e.rates), slices.Max(e.rates),
			report.Median(ratios), slices.Min(ratios), slices.Max(ratios), placement)
	}
	if r["flow"] != nil {
		var ratios []string
		for _, peer := range l.contenders[:len(l.contenders)-1] {
			ratios = append(ratios, fmt.Sprintf("%.2f times %s", report.Median(r.ratios("flow", peer)), peer))
		}
		fmt.Printf("  flow gives %s.\n", strings.Join(ratios, "; "))
	}
}

func judge(targets *report.Targets, l layout, races []race) {
	mean := func(peer string) float64 {
		product := 1.0
		for _, r := range races {
			product *= report.Median(r.ratios("flow", peer))
		}
		return math.Pow(product, 1/float64(len(races)))
	}
	var means []string
	for _, peer := range l.contenders[:len(l.contenders)-1] {
		means = append(means, fmt.Sprintf("%.2f times %s", mean(peer), peer))
	}
	fmt.Printf("\nOn %s nodes, as the geometric mean of the workloads, flow gives %s.\n", l.name, strings.Join(means, "; "))
	if l.name == "unequal" {
		targets.AtLeast("unequal nodes, flow ÷ default", mean("default"), 2)
		targets.AtLeast("unequal nodes, flow ÷ RAS", mean("RAS"), 1.4)
		targets.AtLeast("unequal nodes, flow ÷ RAS without its heap cap", mean(uncappedRAS), 1.1)
		return
	}
	targets.AtLeast("equal nodes, flow ÷ RAS", mean("RAS"), 2)
	for i, r := range races {
		targets.AtLeast("equal nodes, flow ÷ default on "+workloads[i].name, report.Median(r.ratios("flow", "default")), 0.95)
	}
}
