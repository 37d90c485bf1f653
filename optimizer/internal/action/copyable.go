package action

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// Uncopyable says why the topology may not be copied, as far as the snapshot shows.
func (v View) Uncopyable(t *scheduler.Topology, ownerAgrees bool) *Refusal {
	if v.PlacedBy != "" {
		return Refuse(Unsafe, "It cannot be copied, because %s may go by its name, or have no hosts for a second.", v.PlacedBy)
	}
	if v.NimbusUser != "" && t.Owner != v.NimbusUser {
		return Refuse(Unsafe, "It cannot be copied, because it belongs to %s, and a copy would belong to %s.",
			t.Owner, v.NimbusUser)
	}
	return refuseIf(!ownerAgrees && !t.Settings.Scaling.Consent, Forbidden,
		"A copy needs its owner's word that its spouts resume from committed offsets, and that what its bolts hold "+
			"in memory may be lost: topology.stormvane.replace.consent, or --owner-agrees.")
}

// Inspect says why no copy of that size would do the same work, as far as Nimbus shows.
func (p *Path) Inspect(ctx context.Context, v View, t *scheduler.Topology, size scheduler.Size) *Refusal {
	nimbus, err := p.connect(v)
	var status, obstacles string
	if err == nil {
		status, err = nimbus.Status(ctx, t.ID)
	}
	if err == nil {
		obstacles, err = obstaclesTo(ctx, nimbus, t.ID, size)
	}
	switch {
	case err != nil:
		return Refuse(Failed, "Nimbus cannot say whether it can be copied: %v.", err)
	case status != nimbusclient.Active:
		return Refuse(Forbidden, "It is %s.", strings.ToLower(status))
	default:
		return refuseIf(obstacles != "", Unsafe, "%s", obstacles)
	}
}

// obstaclesTo is a sentence, or is empty.
func obstaclesTo(ctx context.Context, nimbus Nimbus, id string, size scheduler.Size) (string, error) {
	b, err := nimbus.Inspect(ctx, id)
	obstacles := slices.Clone(b.Obstacles)
	for _, component := range slices.Sorted(maps.Keys(b.MostTasks)) {
		if size.Executors[component] > b.MostTasks[component] {
			obstacles = append(obstacles, fmt.Sprintf("%s allows itself only %d tasks in topology.max.task.parallelism",
				component, b.MostTasks[component]))
		}
	}
	if len(obstacles) == 0 {
		return "", err
	}
	return fmt.Sprintf("It cannot be copied, because %s.", strings.Join(obstacles, ", and ")), err
}

func (r request) idleSpouts(size scheduler.Size) *Refusal {
	observed := r.Measured(r.t).Observation
	for i := 0; observed != nil && i < len(observed.Components); i++ {
		c := &observed.Components[i]
		n := size.Executors[c.ID]
		if c.Partitions > 0 && c.Completeness == 1 && n > max(c.Partitions, len(c.Executors)) {
			return Refuse(Unsafe, "%s reads %d partitions, so %d of its %d executors would be idle.",
				c.ID, c.Partitions, n-c.Partitions, n)
		}
	}
	return nil
}
