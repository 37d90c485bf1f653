package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/format/graphfile"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// predictSource holds the flags that say where the topology, its profiles and its cluster come from.
type predictSource struct {
	shelf
	properties           string
	envFilter, onCluster bool
	nodes                int
	cores                float64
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

func (s *predictSource) addFlags(command *cobra.Command) {
	s.addLibraryFlags(command)
	flags := command.Flags()
	flags.StringVar(&s.properties, "filter", "", "fill a Flux file's placeholders from this properties `file`")
	flags.BoolVar(&s.envFilter, "env-filter", false, "fill its ${ENV-NAME} from the environment")
	flags.BoolVar(&s.onCluster, "on-cluster", false, "predict a file's topology for the room that the cluster has now")
	flags.IntVar(&s.nodes, "nodes", 0, "predict for this `number` of equal nodes (default for a file: one for each worker)")
	flags.Float64Var(&s.cores, "cores", 1, "the `cores` of each such node")
}

// find fills in the question's subject, library and cluster.
func (s *predictSource) find(command *cobra.Command, subject string, q *prediction.Question) (f found, err error) {
	config := settings.Parse(ownSource())
	if q.Library = profiles.Library(""); s.named() {
		if q.Library, err = s.existingLibrary(); err == nil && s.dataDir+s.homeDir() != "" {
			config, err = s.config()
		}
	}
	if err != nil {
		return f, err
	}
	// Storm allows neither in a topology's name.
	isFile, ownNodes := strings.ContainsAny(subject, "./"), command.Flags().Changed("nodes") || command.Flags().Changed("cores")
	if ownNodes && s.onCluster {
		return f, badInputf("give --on-cluster, or --nodes and --cores")
	}
	var snapshot *scheduler.Snapshot
	if !isFile || s.onCluster {
		if snapshot, err = s.snapshot(command.Context(), &f); err != nil {
			return f, err
		}
	}
	id, utilization := "", 0.0
	if isFile {
		err = s.read(subject, &f, q)
	} else if err = f.take(command.Context(), snapshot, subject, q); err == nil {
		id, utilization = f.running.ID, f.running.Settings.Scaling.Utilization
		q.Terms.MaxWorkers, q.Terms.MaxExecutors = config.Scaling.MaxWorkers, config.Scaling.MaxExecutors
	}
	if q.Utilization = config.Scaling.Tuning(utilization).Utilization; err != nil {
		return f, err
	}
	if snapshot == nil || ownNodes {
		q.Cluster = prediction.EqualNodes(cmp.Or(s.nodes, q.Slots()), s.cores, q.Slots())
	} else {
		q.Cluster, err = prediction.RoomIn(snapshot, id)
	}
	return f, err
}

func (s *predictSource) snapshot(ctx context.Context, f *found) (_ *scheduler.Snapshot, err error) {
	if f.client, err = s.connect(); err != nil {
		return nil, err
	}
	content, err := f.client.Snapshot(ctx, 0)
	if err != nil {
		return nil, err
	}
	return snapshotfile.Decode("the optimizer's snapshot", content)
}

func (s *predictSource) read(path string, f *found, q *prediction.Question) (err error) {
	options := graphfile.Options{Properties: s.properties}
	if s.envFilter {
		options.Env = os.LookupEnv
	}
	if f.graph, err = graphfile.Read(path, options); err != nil {
		return badInput{err}
	}
	q.Subject, f.notes = prediction.FromGraph(f.graph), f.graph.Notes
	return nil
}

// take goes on without the classes, since the topology's own measurements may do.
func (f *found) take(ctx context.Context, s *scheduler.Snapshot, name string, q *prediction.Question) error {
	if f.running = s.Find(name); f.running == nil {
		return badInputf("no topology %q runs: `stormvane status` lists them. For a file of that name, write ./%[1]s", name)
	}
	explained, err := f.client.Explain(ctx, f.running.ID)
	if err != nil {
		return err
	}
	q.Terms.Observation = explained.Observation
	var classes map[string]string
	nimbus, _, err := leader(ctx, f.client)
	if err == nil {
		var draft *nimbusclient.Draft
		if draft, err = nimbus.Draft(ctx, f.running.ID); err == nil {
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
