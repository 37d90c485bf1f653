package simulation

// mostMoments keeps a year's course at about half an hour's resolution.
const mostMoments = 20_000

// moment is a step of a run, or the mean of several.
type moment struct{ hours, offered, capacity, executors, nodes float64 }

// averager keeps the mean of every so many moments.
type averager struct {
	every, count int
	means        []moment
}

func (a *averager) add(m moment) {
	if a.count%a.every == 0 {
		a.means = append(a.means, moment{})
	}
	mean, weight := &a.means[len(a.means)-1], 1/float64(a.count%a.every+1)
	mean.hours += (m.hours - mean.hours) * weight
	mean.offered += (m.offered - mean.offered) * weight
	mean.capacity += (m.capacity - mean.capacity) * weight
	mean.executors += (m.executors - mean.executors) * weight
	mean.nodes += (m.nodes - mean.nodes) * weight
	a.count++
}
