package graphfile

import (
	"fmt"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

const (
	// mostCount is far above any real count of tasks, and keeps their sums from overflowing.
	mostCount                                 = 1_000_000
	mostComponents, mostStreams, mostIncludes = 500, 5000, 100
	mostWorkers, mostExecutors                = 5000, 100_000
)

func readFile(path string) ([]byte, error) { return input.ReadFile(path, yamldoc.MostMB) }

// checkSize is for the sums, which no single line breaks.
func (g *Graph) checkSize(path string) error {
	executors, tasks, streams := 0, 0, 0
	if g.Ackers != nil {
		executors = *g.Ackers
	}
	for _, c := range g.Components {
		executors, tasks, streams = executors+c.Executors, tasks+max(c.Tasks, c.Executors), streams+len(c.Inputs)
	}
	for _, sum := range []struct {
		what        string
		count, most int
	}{
		{"workers", g.Workers, mostWorkers}, {"executors", executors, mostExecutors},
		{"tasks", tasks, mostCount}, {"streams", streams, mostStreams},
	} {
		if sum.count > sum.most {
			return fmt.Errorf("%s has %d %s, and the limit is %d", path, sum.count, sum.what, sum.most)
		}
	}
	return nil
}
