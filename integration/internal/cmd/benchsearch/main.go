// Command benchsearch measures the search behind `stormvane predict`: NSGA-II against the exact front, and the time for a large topology.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/analysis/pareto"
	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/format/graphfile"
)

func main() {
	log.SetFlags(0)
	binary := flag.String("stormvane", "dist/stormvane/bin/stormvane", "the `program` to time")
	cases := flag.Int("cases", 20, "topologies that are small enough to enumerate")
	seed := flag.Uint64("seed", 1, "draws the topologies")
	flag.Parse()
	dir, err := os.MkdirTemp("", "stormvane-bench-")
	if err != nil {
		log.Fatal(err)
	}
	var targets report.Targets
	random := rand.New(rand.NewPCG(*seed, 0)) //nolint:gosec // A run must be repeatable.
	if err = compareFronts(&targets, dir, random, max(1, *cases)); err == nil {
		err = timeLarge(&targets, dir, random, *binary)
	}
	if _ = os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
	targets.Exit()
}

func compareFronts(targets *report.Targets, dir string, random *rand.Rand, cases int) error {
	const components, workers, executors, evaluations = 4, 8, 8, 2000
	var shares []float64
	for i := range cases {
		path, library, err := generate(filepath.Join(dir, fmt.Sprint(i)), random, components)
		if err != nil {
			return err
		}
		graph, err := graphfile.Read(path, graphfile.Options{})
		if err != nil {
			return err
		}
		var fronts [2][]pareto.Point
		for f, method := range []prediction.Method{prediction.Exact, prediction.NSGA2} {
			answer, err := prediction.Predict(prediction.Question{
				Subject: prediction.FromGraph(graph), Library: library, Cluster: prediction.EqualNodes(workers, 2, workers),
				Placement: prediction.RoundRobin, MostWorkers: workers, MostExecutors: executors,
				Limits: prediction.Limits{DataSize: 1, Price: 1}, Method: method, Evaluations: evaluations, Seed: uint64(i),
			})
			if err != nil {
				return err
			}
			for _, o := range slices.Backward(answer.Front) {
				fronts[f] = append(fronts[f], pareto.Point{Score: pareto.Score{Objectives: [2]float64{o.Secs, o.Money}}})
			}
		}
		// The usual reference: a tenth beyond the worst of the exact front in each objective.
		reference := [2]float64{1.1 * fronts[0][len(fronts[0])-1].Objectives[0], 1.1 * fronts[0][0].Objectives[1]}
		shares = append(shares, pareto.Hypervolume(fronts[1], reference)/pareto.Hypervolume(fronts[0], reference))
	}
	fmt.Printf("On %d topologies of 32,768 sizes each, NSGA-II with %d evaluations has %.2f%% of the exact hypervolume in the median.\n",
		cases, evaluations, 100*report.Median(shares))
	targets.AtLeast("the least share of the exact front's hypervolume", slices.Min(shares), 0.99)
	return nil
}

// timeLarge times the whole command, with its default search, and with learning each component's profile.
func timeLarge(targets *report.Targets, dir string, random *rand.Rand, binary string) error {
	const components, runs = 50, 5
	var secs []float64
	for run := range runs {
		path, library, err := generate(filepath.Join(dir, fmt.Sprint("large-", run)), random, components)
		if err != nil {
			return err
		}
		began := time.Now()
		if output, err := exec.CommandContext(context.Background(), binary, "predict", path, "--library", string(library)).CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
		secs = append(secs, time.Since(began).Seconds())
	}
	fmt.Printf("%d topologies of %d components were answered in %.2f s in the median.\n", runs, components, report.Median(secs))
	targets.AtMost("the most seconds for 50 components", slices.Max(secs), 2)
	return nil
}

// generate writes a random graph, and a profile for each component as the default grid would give it: some block, and some contend.
func generate(dir string, random *rand.Rand, components int) (graphFile string, library profiles.Library, err error) {
	graph, library := "components:\n", profiles.Library(dir)
	for c := range components {
		id := fmt.Sprint("c", c)
		if graph += "  - id: " + id + "\n"; c > 0 {
			grouping := []string{"shuffle", "fields"}[random.IntN(2)]
			graph += fmt.Sprintf("    inputs: [{from: c%d, grouping: %s}]\n", max(0, c-1-random.IntN(3)), grouping)
		}
		cpu, blocked, contention := 2+40*random.Float64(), float64(random.IntN(2))*100*random.Float64(), float64(random.IntN(2))*0.1
		var rows []profiles.Row
		for point := range 12 {
			row := profiles.NewRow()
			row.Workers, row.SpoutExecutors, row.Executors = float64(1+point%2), float64(1+point/2%2), float64(int(1)<<(point/4))
			row.CPUMicros, row.BlockedMicros = cpu*(1+0.05*random.NormFloat64()), blocked*(1+contention*row.Executors)
			row.Overheads = profiles.Overheads{SendMicros: 3, ReceiveMicros: 2, WorkerCPUPercent: 2, ExecutorCPUPercent: 0.5, AckerMicros: 0.5}
			rows = append(rows, row)
		}
		if err := library.Add(id, rows...); err != nil {
			return "", "", err
		}
	}
	graphFile = filepath.Join(dir, "graph.yaml")
	return graphFile, library, os.WriteFile(graphFile, []byte(graph), 0o644)
}
