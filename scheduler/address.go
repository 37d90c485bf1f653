package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// HostsOf is by supervisor. One that the snapshot lacks goes by its id.
func (s *Snapshot) HostsOf(workers []Worker) map[string]string {
	hosts := make(map[string]string, len(workers))
	for i := range workers {
		hosts[workers[i].Supervisor] = workers[i].Supervisor
	}
	for i := 0; i < len(s.Supervisors) && len(workers) > 0; i++ {
		sup := &s.Supervisors[i]
		if hosts[sup.ID] != "" {
			hosts[sup.ID] = cmp.Or(sup.Host, sup.ID)
		}
	}
	return hosts
}

// Hosts lists those of the workers, each once.
func (s *Snapshot) Hosts(workers []Worker) []string {
	return slices.Compact(slices.Sorted(maps.Values(s.HostsOf(workers))))
}

// Addresses names each of the workers.
func (s *Snapshot) Addresses(workers []Worker) (addresses []string) {
	hosts := s.HostsOf(workers)
	for _, w := range workers {
		addresses = append(addresses, Address(hosts[w.Supervisor], w.Port))
	}
	return addresses
}

// Address is HOST:PORT or, while a worker has no port yet, its host.
func Address(host string, port int) string {
	if port == 0 {
		return host
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return host + ":" + strconv.Itoa(port)
}
