package protocol

import (
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// each converts a list, and keeps an empty one nil.
func each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func numbers[To, From int | int32](list []From) []To {
	return each(list, func(n From) To { return To(n) })
}

func encodeExecutors(executors []scheduler.Executor) (runs []int32) {
	for i, e := range executors {
		if i > 0 && e.FirstTask == executors[i-1].LastTask+1 && e.Tasks() == executors[i-1].Tasks() {
			runs[len(runs)-1]++
		} else {
			runs = append(runs, int32(e.FirstTask), int32(e.Tasks()), 1)
		}
	}
	return runs
}

func decodeExecutors(runs []int32) (executors []scheduler.Executor) {
	for ; len(runs) > 2; runs = runs[3:] {
		first, tasks, count := int(runs[0]), int(runs[1]), int(runs[2])
		executors = slices.Grow(executors, max(0, count))
		for i := range count {
			executors = append(executors, scheduler.Executor{FirstTask: first + i*tasks, LastTask: first + (i+1)*tasks - 1})
		}
	}
	return executors
}

func encodeWorker(w scheduler.Worker) *wire.Worker {
	return &wire.Worker{Supervisor: w.Supervisor, Port: int32(w.Port), Executors: encodeExecutors(w.Executors)}
}

func decodeWorker(w *wire.Worker) scheduler.Worker {
	return scheduler.Worker{Slot: scheduler.Slot{Supervisor: w.GetSupervisor(), Port: int(w.GetPort())}, Executors: decodeExecutors(w.GetExecutors())}
}

func encodeNewWorkers(workers []scheduler.NewWorker) *wire.NewWorkers {
	if len(workers) == 0 {
		return nil
	}
	m := &wire.NewWorkers{Nodes: make([]int32, len(workers)), Counts: make([]int32, 0, len(workers)*len(workers[0].Counts))}
	for i, w := range workers {
		m.Nodes[i] = narrow(w.Node)
		for _, n := range w.Counts {
			m.Counts = append(m.Counts, narrow(n))
		}
	}
	return m
}

// narrow keeps an absurd number absurd, where cutting off its high bits could make it valid.
func narrow(n int) int32 { return int32(min(max(n, math.MinInt32), math.MaxInt32)) }

// decodeNewWorkers leaves out all counts if they do not add up, which makes the workers invalid.
func decodeNewWorkers(m *wire.NewWorkers, components int) []scheduler.NewWorker {
	counts := numbers[int](m.GetCounts())
	if len(counts) != len(m.GetNodes())*components {
		components = 0
	}
	return each(m.GetNodes(), func(node int32) scheduler.NewWorker {
		w := scheduler.NewWorker{Node: int(node), Counts: slices.Clip(counts[:components])}
		counts = counts[components:]
		return w
	})
}

func encodePorts(ports []int) (runs []int32) {
	for i, port := range ports {
		if i > 0 && port == ports[i-1]+1 {
			runs[len(runs)-1]++
		} else {
			runs = append(runs, int32(port), int32(port))
		}
	}
	return runs
}

func decodePorts(runs []int32) (ports []int) {
	for ; len(runs) > 1; runs = runs[2:] {
		ports = slices.Grow(ports, max(0, int(runs[1]-runs[0])+1))
		for port := int(runs[0]); port <= int(runs[1]); port++ {
			ports = append(ports, port)
		}
	}
	return ports
}

// encodeAmounts makes a list, which protobuf handles several times as fast as a map.
func encodeAmounts(amounts map[string]float64) (list []*wire.Amount) {
	for name, amount := range amounts {
		list = append(list, &wire.Amount{Name: name, Amount: amount})
	}
	slices.SortFunc(list, func(a, b *wire.Amount) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func decodeAmounts(list []*wire.Amount) map[string]float64 {
	if len(list) == 0 {
		return nil
	}
	amounts := make(map[string]float64, len(list))
	for _, a := range list {
		amounts[a.GetName()] = a.GetAmount()
	}
	return amounts
}
