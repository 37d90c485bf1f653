package profiler

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// Leader is the Nimbus that the optimizer serves, if that leads.
func Leader(ctx context.Context, client *api.Client) (*nimbusclient.Controller, api.Status, error) {
	status, err := client.Status(ctx)
	if err == nil && status.Nimbus == "" {
		err = errors.New("the optimizer knows of no leading Nimbus: " +
			"run this on the leader, once it has been restarted with this release")
	}
	if err != nil {
		return nil, status, err
	}
	nimbus, err := client.Nimbus(&status)
	return nimbus, status, err
}

// Harvested is what one topology added to the library.
type Harvested struct {
	Topology   string   `json:"topology"`
	Components []string `json:"components,omitempty"`
	// Reason says why there are none.
	Reason string `json:"reason,omitempty"`
}

func harvest(
	ctx context.Context, client *api.Client, nimbus *nimbusclient.Controller, library profiles.Library, name string,
) (Harvested, error) {
	m, err := client.Measurement(ctx, name)
	if err != nil {
		return Harvested{}, err
	}
	draft, err := nimbus.Draft(ctx, m.Topology.ID)
	if err != nil {
		return Harvested{}, err
	}
	result := Harvested{Topology: m.Topology.Name}
	result.Components, err = Harvest(library, &m, draft.Classes())
	if result.Components == nil {
		result.Reason = m.Unready
	}
	return result, err
}

// HarvestAll takes the named topologies, or else all but trials. It goes on past one that fails.
// The results are nil only if it could not begin.
func HarvestAll(ctx context.Context, c *api.Client, library profiles.Library, names []string) ([]Harvested, error) {
	nimbus, status, err := Leader(ctx, c)
	if err != nil {
		return nil, err
	}
	all, results := len(names) == 0, []Harvested{}
	for _, t := range status.Topologies {
		if all && !strings.HasPrefix(t.Name, scheduler.TrialPrefix) {
			names = append(names, t.Name)
		}
	}
	for _, name := range names {
		result, failure := harvest(ctx, c, nimbus, library, name)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
		} else {
			results = append(results, result)
		}
	}
	return results, err
}

// Harvest adds a running topology's costs, and returns the components that got a row.
func Harvest(library profiles.Library, m *api.Measurement, classes map[string]string) (harvested []string, err error) {
	// The remembered costs are the mean of several intervals, and of a busy time.
	costs := m.Costs
	if m.Topology.Costs != nil {
		costs = m.Topology.Costs
	}
	if costs == nil {
		return nil, nil
	}
	rows := profiles.Measured(&m.Topology, costs, m.Observation)
	for i := range m.Topology.Components {
		id := m.Topology.Components[i].ID
		if row, known := rows[id]; known && classes[id] != "" && err == nil {
			row.Origin = profiles.Harvest
			harvested, err = append(harvested, id), library.Add(classes[id], row)
		}
	}
	return harvested, err
}
