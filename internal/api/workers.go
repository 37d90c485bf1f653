package api

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// DescribeWorkers adds host and component names to workers of the topology, and sorts them by host.
func DescribeWorkers(s *scheduler.Snapshot, t *scheduler.Topology, workers []scheduler.Worker) []Worker {
	hosts, component := s.HostsOf(workers), t.ComponentIndex()
	described := make([]Worker, len(workers))
	for i, w := range workers {
		described[i] = Worker{Supervisor: w.Supervisor, Host: hosts[w.Supervisor], Port: w.Port, Executors: map[string][]scheduler.Executor{}}
		for _, e := range w.Executors {
			if c, ok := component[e]; ok {
				id := t.Components[c].ID
				described[i].Executors[id] = append(described[i].Executors[id], e)
			}
		}
	}
	slices.SortFunc(described, func(a, b Worker) int { return cmp.Or(cmp.Compare(a.Host, b.Host), a.Port-b.Port) })
	return described
}

// Address is HOST:PORT or, while the worker has no port yet, its host.
func (w Worker) Address() string { return scheduler.Address(w.Host, w.Port) }
