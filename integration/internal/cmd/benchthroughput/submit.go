package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// A contender is named by its scheduler or strategy, with any remark after a comma. One written out has this prefix.
const uncappedRAS, writtenOut = "RAS, no heap cap", "node 1 has "

// submit has the contender place the workload. The conf is added to.
func (t *track) submit(ctx context.Context, name string, w workload, contender string, conf lab.Conf) error {
	scheduler, _, _ := strings.Cut(contender, ", ")
	lab.Set(conf, "lab.scheduler", lab.SchedulerClass(scheduler))
	lab.Set(conf, "topology.stormvane.strategy", contender)
	lab.Set(conf, "topology.workers", cmp.Or(w.workers, 2))
	lab.Set(conf, "topology.acker.executors", cmp.Or(w.workers, 2))
	lab.Set(conf, "topology.max.spout.pending", 1000)
	components, isWrittenOut := strings.CutPrefix(contender, writtenOut)
	if isWrittenOut {
		lab.Set(conf, "lab.scheduler", "io.stormvane.internal.lab.WrittenOut")
		lab.Set(lab.Set(conf, "lab.host", lab.Host(0)), "lab.components", components)
	}
	maps.Copy(conf, w.conf)
	if contender == uncappedRAS {
		// Under RAS's own name, Nimbus would work out the second figure.
		lab.Set(lab.Set(conf, "topology.worker.max.heap.size.mb", 4096), "topology.ras.acker.executors.per.worker", 2)
	}
	return lab.Await(ctx, "a leader", func() error {
		return t.Submit(lab.Submission{Name: name, Workload: w.name, Executors: w.executors, Rate: w.rate, Conf: conf})
	})
}

// checkPlacer makes sure that no fallback stood in for one of Stormvane's strategies.
func checkPlacer(topology lab.Topology, contender string) error {
	status := topology.SchedulerStatus
	if strings.HasPrefix(status, "Stormvane") && !strings.Contains(status, "Placed by "+contender) {
		return errors.New(status)
	}
	return nil
}

// preview has the placement that each contender would choose, and starts no worker.
// It does not work on a watched track, where Stormvane places whatever waits.
type preview struct {
	track *track
	// topologies has the name of each contender's.
	topologies map[string]string
	err        error
}

// askPreview does not wait for the answer, so that many can share a round.
func (t *track) askPreview(ctx context.Context, w workload, contenders []string) preview {
	p := preview{track: t, topologies: map[string]string{}}
	for _, contender := range contenders {
		name := t.newName("preview")
		p.topologies[contender] = name
		p.err = errors.Join(p.err, t.submit(ctx, name, w, contender, lab.Set(nil, "lab.preview", true)))
	}
	return p
}

// placements is by contender.
func (p preview) placements(ctx context.Context) (map[string]string, error) {
	if p.err != nil {
		return nil, p.err
	}
	placements := map[string]string{}
	var failures error
	for contender, name := range p.topologies {
		var planned lab.Topology
		err := lab.Await(ctx, "a round", func() error {
			topology, err := p.track.Topology(name)
			return cmp.Or(err, json.Unmarshal([]byte(topology.SchedulerStatus), &planned))
		})
		if err == nil && len(planned.Workers) == 0 {
			err = fmt.Errorf("%s places nothing: %s", contender, planned.SchedulerStatus)
		}
		placements[contender] = p.track.layout.describe(planned)
		failures = errors.Join(failures, cmp.Or(err, checkPlacer(planned, contender)), p.track.Kill(name))
	}
	return placements, failures
}
