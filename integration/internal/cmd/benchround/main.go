// Command benchround times scheduling rounds through Storm's IScheduler interface, and compares the plans.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/stormvane/stormvane/integration/internal/clusterfile"
	"github.com/stormvane/stormvane/integration/internal/report"
)

func main() {
	log.SetFlags(0)
	path := flag.String("cluster", "", "a cluster `file`, in place of a generated cluster")
	seed := flag.Uint64("seed", 1, "of the generated cluster")
	runs := flag.Int("runs", 5, "for each scheduler")
	check := flag.Bool("check", false, "only read the file")
	flag.Parse()
	cluster, err := clusterfile.ReadOrGenerate(*path, *seed)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cluster)
	if *check {
		return
	}

	results := map[string]*result{}
	for _, name := range contenders {
		results[name] = mustTime(cluster, name, max(1, *runs), false)
	}
	printResults(results)
	var targets report.Targets
	judge(&targets, results["flow"], results["RAS"], len(cluster.Topologies))
	judgeMisfit(&targets, cluster)
	judgeGrowth(&targets, cluster)
	targets.Exit()
}

var (
	contenders = []string{"default", "RAS", "idp", "bat", "flow"}
	rounds     = []string{"cold", "idle", "repair"}
)

func printResults(results map[string]*result) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nms: median (least to most)\tcold\tidle\trepair\tRAS's cold ÷ this")
	for _, name := range contenders {
		r := results[name]
		_, _ = fmt.Fprint(table, name)
		for _, round := range rounds {
			_, _ = fmt.Fprintf(table, "\t%.0f (%.0f to %.0f)", r.median(round), slices.Min(r.Millis[round]), slices.Max(r.Millis[round]))
		}
		_, _ = fmt.Fprintf(table, "\t%.1f\n", results["RAS"].median("cold")/r.median("cold"))
	}
	_, _ = fmt.Fprintln(table,
		"\nplan\tplaced\tworkers\tnodes\tovercommitted nodes\tcross-worker\tcross-node\tcross-rack\trestarts")
	for _, name := range contenders {
		r := results[name]
		_, _ = fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%.3f\t%.3f\t%.3f\t%d\n",
			name, r.placed, r.workers, r.nodes, r.overcommitted, r.crossWorker, r.crossNode, r.crossRack, r.Restarts)
	}
	_ = table.Flush()
	fmt.Println()
}

func judge(targets *report.Targets, flow, ras *result, topologies int) {
	targets.AtMost("flow's fallbacks, restarts of healthy workers and overcommitted nodes", float64(flow.Fallbacks+flow.Restarts+flow.overcommitted), 0)
	targets.AtLeast("topologies that flow places", float64(flow.placed), float64(topologies))
	if ras.placed < topologies {
		fmt.Printf("RAS places %d, so the two plans cannot be compared.\n", ras.placed)
		return
	}
	targets.AtLeast("RAS's cold round ÷ flow's", ras.median("cold")/flow.median("cold"), 30)
	targets.AtMost("flow's idle round ÷ RAS's repair", flow.median("idle")/ras.median("repair"), 1)
	targets.AtMost("flow's repair ÷ RAS's", flow.median("repair")/ras.median("repair"), 1)
	targets.AtMost("flow's traffic between racks ÷ RAS's", ratio(flow.crossRack, ras.crossRack), 1.2)
	targets.AtMost("flow's traffic between nodes ÷ RAS's", flow.crossNode/ras.crossNode, 0.75)
	targets.AtMost("flow's traffic between workers ÷ RAS's", flow.crossWorker/ras.crossWorker, 0.8)
	targets.AtMost("flow's nodes ÷ RAS's", float64(flow.nodes)/float64(ras.nodes), 1.05)
	targets.AtMost("flow's workers ÷ RAS's", float64(flow.workers)/float64(ras.workers), 1.03)
}

// ratio takes nothing over nothing for a draw, as in a cluster of one rack.
func ratio(of, to float64) float64 {
	const roundingError = 1e-9
	if max(of, to) < roundingError {
		return 1
	}
	return of / to
}

// judgeMisfit takes many runs, because an idle round is short enough for a cold JIT to decide it.
func judgeMisfit(targets *report.Targets, cluster *clusterfile.Cluster) {
	const runs = 25
	without, with := mustTime(cluster, "flow", runs, false), mustTime(cluster.WithMisfit(), "flow", runs, false)
	targets.AtMost("flow's idle round beside a topology that cannot fit ÷ without", with.median("idle")/without.median("idle"), 1.5)
}

// judgeGrowth lifts the deadline, so that no search is cut short.
func judgeGrowth(targets *report.Targets, cluster *clusterfile.Cluster) {
	const runs, factor, most = 3, 10, 15
	base := mustTime(cluster, "flow", runs, true)
	for _, larger := range []struct {
		how     string
		cluster *clusterfile.Cluster
	}{{"ten times the topologies", cluster.Scaled(factor, 1)}, {"topologies ten times as large", cluster.Scaled(1, factor)}} {
		r := mustTime(larger.cluster, "flow", runs, true)
		fmt.Printf("With %s: %d placed in %.0f ms and %d MB, against %.0f ms and %d MB.\n",
			larger.how, r.placed, r.median("cold"), r.OptimizerPeakKB>>10, base.median("cold"), base.OptimizerPeakKB>>10)
		targets.AtMost(larger.how+", growth of time", r.median("cold")/base.median("cold"), most)
		targets.AtMost(larger.how+", growth of peak memory", float64(r.OptimizerPeakKB)/float64(base.OptimizerPeakKB), most)
		targets.AtMost(larger.how+", fallbacks", float64(r.Fallbacks), 0)
	}
}
