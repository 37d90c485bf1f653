// Package sizing gathers what a prediction needs from files and from the cluster, and puts its answer to use.
package sizing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/profiler"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/format/graphfile"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/internal/install/locate"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// Source says where the topology, its profiles and its cluster come from.
type Source struct {
	locate.Location
	Properties           string
	EnvFilter, OnCluster bool
	// OwnNodes puts equal Nodes, each with Cores, in the place of the cluster.
	OwnNodes bool
	Nodes    int
	Cores    float64
}

// found is a topology that runs, or one in a file.
type found struct {
	client  *api.Client
	running *scheduler.Topology
	graph   *graphfile.Graph
	notes   []string
	// classless is why Nimbus did not tell the components' classes.
	classless error
}

// Predict answers for a running topology or a file, and may take the former to its best size.
// An error can come with a result.
func (s *Source) Predict(ctx context.Context, subject string, q prediction.Question, apply bool) (*Result, error) {
	f, err := s.find(ctx, subject, &q)
	if err != nil {
		return nil, err
	}
	if apply && f.running == nil {
		return nil, input.Badf("--apply is for a running topology. For a file, the values to use are printed")
	}
	answer, err := prediction.Predict(q)
	if err != nil {
		return nil, input.Bad(errors.Join(err, f.classless))
	}
	answer.Notes = append(f.notes, answer.Notes...)
	result := &Result{Answer: answer, Use: f.howToUse(answer.Best)}
	if answer.Best == nil {
		err = errors.New("no size meets the limits")
	} else if apply {
		result.Applied, err = f.apply(ctx, answer, q.Terms.OwnerAgrees)
	}
	return result, err
}

// find fills in the question's subject, library and cluster.
func (s *Source) find(ctx context.Context, subject string, q *prediction.Question) (f found, err error) {
	config := settings.Parse(catalog.OwnSource())
	if s.Named() {
		q.Library, err = s.ExistingLibrary()
		if err == nil && s.DataDir+s.HomeDir() != "" {
			config, err = s.Config()
		}
	}
	if err != nil {
		return f, err
	}
	// Storm allows neither in a topology's name.
	isFile := strings.ContainsAny(subject, "./")
	if s.OwnNodes && s.OnCluster {
		return f, input.Badf("give --on-cluster, or --nodes and --cores")
	}
	var snapshot *scheduler.Snapshot
	if !isFile || s.OnCluster {
		snapshot, err = s.snapshot(ctx, &f)
		if err != nil {
			return f, err
		}
	}
	id, utilization := "", 0.0
	if isFile {
		err = s.read(subject, &f, q)
	} else {
		err = f.take(ctx, snapshot, subject, q)
	}
	if err != nil {
		return f, err
	}
	if !isFile {
		id, utilization = f.running.ID, f.running.Settings.Scaling.Utilization
		q.Terms.MaxWorkers, q.Terms.MaxExecutors = config.Scaling.MaxWorkers, config.Scaling.MaxExecutors
	}
	q.Utilization = config.Scaling.Tuning(utilization).Utilization
	if snapshot == nil || s.OwnNodes {
		q.Cluster = prediction.EqualNodes(cmp.Or(s.Nodes, q.Slots()), s.Cores, q.Slots())
	} else {
		q.Cluster, err = prediction.RoomIn(snapshot, id)
	}
	return f, err
}

func (s *Source) snapshot(ctx context.Context, f *found) (_ *scheduler.Snapshot, err error) {
	f.client, err = s.Connect()
	if err != nil {
		return nil, err
	}
	content, err := f.client.Snapshot(ctx, 0)
	if err != nil {
		return nil, err
	}
	return snapshotfile.Decode("the optimizer's snapshot", content)
}

func (s *Source) read(path string, f *found, q *prediction.Question) (err error) {
	options := graphfile.Options{Properties: s.Properties}
	if s.EnvFilter {
		options.Env = os.LookupEnv
	}
	f.graph, err = graphfile.Read(path, options)
	if err != nil {
		return input.Bad(err)
	}
	q.Subject, f.notes = prediction.FromGraph(f.graph), f.graph.Notes
	return nil
}

// take goes on without the classes, since the topology's own measurements may do.
func (f *found) take(ctx context.Context, s *scheduler.Snapshot, name string, q *prediction.Question) error {
	f.running = s.Find(name)
	if f.running == nil {
		return input.Badf("no topology %q runs: `stormvane status` lists them. "+
			"For a file of that name, write ./%[1]s", name)
	}
	explained, err := f.client.Explain(ctx, f.running.ID)
	if err != nil {
		return err
	}
	q.Terms.Observation = explained.Observation
	var classes map[string]string
	nimbus, _, err := profiler.Leader(ctx, f.client)
	if err == nil {
		var draft *nimbusclient.Draft
		draft, err = nimbus.Draft(ctx, f.running.ID)
		if err == nil {
			classes = draft.Classes()
		}
	}
	if err != nil {
		f.classless = fmt.Errorf("its components' classes are unknown, because %w", err)
		f.notes = append(f.notes, fmt.Sprintf("No profile was used: %v.", f.classless))
	}
	q.Subject = prediction.Running(f.running, classes)
	return nil
}

// Result is an answer, with the lines that put its best size to use.
type Result struct {
	*prediction.Answer
	Use     []string   `json:"use,omitempty"`
	Applied *api.Scale `json:"applied,omitempty"`
}

func (f found) howToUse(best *prediction.Option) []string {
	switch {
	case best == nil:
		return nil
	case f.running != nil:
		return []string{resizeLine(f.running, best.Size)}
	}
	lines := []string{fmt.Sprint("workers: ", best.Workers), "components:"}
	executors, tasks, section := "executors", "tasks", scheduler.Kind("")
	if f.graph.Flux {
		lines = []string{"config:", fmt.Sprint("  topology.workers: ", best.Workers)}
		executors, tasks = "parallelism", "numTasks"
	}
	for _, c := range f.graph.Components {
		if f.graph.Flux && c.Kind != section {
			lines, section = append(lines, string(c.Kind)+"s:"), c.Kind
		}
		line := fmt.Sprintf("  - {id: %q, %s: %d", c.ID, executors, best.Executors[c.ID])
		if c.Tasks > 0 && c.Tasks < best.Executors[c.ID] {
			line += fmt.Sprintf(", %s: %d", tasks, best.Executors[c.ID])
		}
		lines = append(lines, line+"}")
	}
	return lines
}

func resizeLine(t *scheduler.Topology, size scheduler.Size) string {
	line := "storm rebalance "
	if !t.WithinTasks(size).Equal(size) {
		line = "stormvane replace "
	}
	line += fmt.Sprint(shellWord(t.Name), " -n ", size.Workers)
	for _, id := range slices.Sorted(maps.Keys(size.Executors)) {
		line += " -e " + shellWord(fmt.Sprint(id, "=", size.Executors[id]))
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w.=-]+$`)

// shellWord matters because a topology's owner chooses its names, and the admin pastes the line.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// apply jumps to the predicted size, and lets the autoscaler correct it.
func (f found) apply(ctx context.Context, a *prediction.Answer, consent bool) (*api.Scale, error) {
	// At this rate the size is just what the autoscaler would choose, so that it only acts if the prediction is off.
	l := a.Limits
	target := a.Best.Rate * l.Utilization
	if l.Target > 0 {
		target = l.Target
	} else if l.MostSecs > 0 {
		target = max(target, l.DataSize/l.MostSecs)
	}
	request := api.ScaleRequest{Apply: true, Target: target, Consent: consent, Size: &a.Best.Size}
	request.LatencyMillis = l.LatencyMillis
	result, err := f.client.Scale(ctx, f.running.Name, request)
	if err == nil {
		err = f.client.AwaitGoal(ctx, &result.Goal)
	}
	if err != nil {
		return nil, err
	}
	return &result, nil
}
