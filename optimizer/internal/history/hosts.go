package history

import (
	"cmp"
	"maps"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// lostFor is how long a host is missed. By then it is known, or was taken away on purpose.
const lostFor = time.Hour

// LostHosts says since when Nimbus has not listed each of those that it listed of late.
func (j *Journal) LostHosts() map[string]time.Time {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return maps.Clone(j.lost)
}

// HostOf also knows a supervisor that has gone. One that it never saw goes by its id.
func (j *Journal) HostOf(supervisor string) string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return cmp.Or(j.hosts[supervisor], supervisor)
}

func (j *Journal) noteHosts(r *Round) {
	const mostGone = 10_000
	supervisors := r.Snapshot.Supervisors
	if j.hosts == nil || len(j.hosts) > len(supervisors)+mostGone {
		j.hosts, j.lost = make(map[string]string, len(supervisors)), map[string]time.Time{}
	}
	listed := make(map[string]bool, len(supervisors))
	for i := range supervisors {
		j.hosts[supervisors[i].ID], listed[supervisors[i].Host] = supervisors[i].Host, true
	}
	for i := 0; j.last != nil && i < len(j.last.Snapshot.Supervisors); i++ {
		if host := j.last.Snapshot.Supervisors[i].Host; !listed[host] {
			j.lost[host] = r.Began
		}
	}
	maps.DeleteFunc(j.lost, func(host string, since time.Time) bool { return listed[host] || r.Began.Sub(since) > lostFor })
}

func (j *Journal) addresses(workers []scheduler.Worker) (all []string) {
	for _, w := range workers {
		all = append(all, scheduler.Address(cmp.Or(j.hosts[w.Supervisor], w.Supervisor), w.Port))
	}
	return all
}
