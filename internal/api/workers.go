package api

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"

	"github.com/stormvane/stormvane/scheduler"
)

// DescribeWorkers adds host and component names to workers of the topology, and sorts them by host.
func DescribeWorkers(s *scheduler.Snapshot, t *scheduler.Topology, workers []scheduler.Worker) []Worker {
	hosts, component := hostsOf(s, workers), t.ComponentIndex()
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

// hostsOf is by supervisor. One that the snapshot lacks goes by its id.
func hostsOf(s *scheduler.Snapshot, workers []scheduler.Worker) map[string]string {
	hosts := make(map[string]string, len(workers))
	for i := range workers {
		hosts[workers[i].Supervisor] = workers[i].Supervisor
	}
	for i := 0; i < len(s.Supervisors) && len(workers) > 0; i++ {
		if sup := &s.Supervisors[i]; hosts[sup.ID] != "" {
			hosts[sup.ID] = cmp.Or(sup.Host, sup.ID)
		}
	}
	return hosts
}

// Hosts lists those of the workers, each once.
func Hosts(s *scheduler.Snapshot, workers []scheduler.Worker) []string {
	return slices.Compact(slices.Sorted(maps.Values(hostsOf(s, workers))))
}

// Addresses names each of the workers as HOST:PORT or, while it has no port yet, by its host.
func Addresses(s *scheduler.Snapshot, workers []scheduler.Worker) []string {
	hosts, addresses := hostsOf(s, workers), make([]string, len(workers))
	for i, w := range workers {
		addresses[i] = Worker{Host: hosts[w.Supervisor], Port: w.Port}.Address()
	}
	return addresses
}

// Address is HOST:PORT or, while the worker has no port yet, its host.
func (w Worker) Address() string {
	if w.Port == 0 {
		return w.Host
	}
	return net.JoinHostPort(w.Host, strconv.Itoa(w.Port))
}
