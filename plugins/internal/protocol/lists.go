package protocol

import (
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
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, n := range list {
		converted[i] = To(n)
	}
	return converted
}

func encodeExecutors(executors []scheduler.Executor) []int32 {
	tasks := make([]int32, 0, 2*len(executors))
	for _, e := range executors {
		tasks = append(tasks, int32(e.FirstTask), int32(e.LastTask))
	}
	return tasks
}

func decodeExecutors(tasks []int32) []scheduler.Executor {
	if len(tasks) == 0 {
		return nil
	}
	executors := make([]scheduler.Executor, len(tasks)/2)
	for i := range executors {
		executors[i] = scheduler.Executor{FirstTask: int(tasks[2*i]), LastTask: int(tasks[2*i+1])}
	}
	return executors
}

func encodeWorker(w scheduler.Worker) *wire.Worker {
	return &wire.Worker{Supervisor: w.Supervisor, Port: int32(w.Port), Executors: encodeExecutors(w.Executors)}
}

func decodeWorker(w *wire.Worker) scheduler.Worker {
	return scheduler.Worker{Slot: scheduler.Slot{Supervisor: w.GetSupervisor(), Port: int(w.GetPort())}, Executors: decodeExecutors(w.GetExecutors())}
}

func encodeNewWorker(w scheduler.NewWorker) *wire.NewWorker {
	return &wire.NewWorker{Node: int32(w.Node), Counts: numbers[int32](w.Counts)}
}

func decodeNewWorker(w *wire.NewWorker) scheduler.NewWorker {
	return scheduler.NewWorker{Node: int(w.GetNode()), Counts: numbers[int](w.GetCounts())}
}
