package scheduler

// executorIndex numbers a topology's executors, component by component. A round looks each one up several times.
type executorIndex struct {
	all []Executor
	// componentOf is by number, and firstOf gives the number of each component's first executor.
	componentOf, firstOf []int
	// byTask holds a number plus one, by first task. Storm counts tasks from 1, so only odd ones end up in strays.
	byTask []int32
	strays map[Executor]int
	// repeats says that some executor appears twice.
	repeats bool
}

func newExecutorIndex(t *Topology) *executorIndex {
	const tasksPerExecutor = 8
	count := t.ExecutorCount()
	x := &executorIndex{all: make([]Executor, 0, count), componentOf: make([]int, 0, count), byTask: make([]int32, tasksPerExecutor*count+1)}
	for c := range t.Components {
		x.firstOf = append(x.firstOf, len(x.all))
		for _, e := range t.Components[c].Executors {
			if _, known := x.number(e); known {
				x.repeats = true
			}
			if e.FirstTask >= 0 && e.FirstTask < len(x.byTask) && x.byTask[e.FirstTask] == 0 {
				x.byTask[e.FirstTask] = int32(len(x.all) + 1)
			} else {
				if x.strays == nil {
					x.strays = map[Executor]int{}
				}
				x.strays[e] = len(x.all)
			}
			x.all, x.componentOf = append(x.all, e), append(x.componentOf, c)
		}
	}
	return x
}

func (x *executorIndex) number(e Executor) (n int, known bool) {
	if e.FirstTask >= 0 && e.FirstTask < len(x.byTask) {
		if n = int(x.byTask[e.FirstTask]) - 1; n >= 0 && x.all[n] == e {
			return n, true
		}
	}
	n, known = x.strays[e]
	return n, known
}

// mark notes the workers' executors in placed, which is by number. It stops at one that is unknown or there already.
func (x *executorIndex) mark(placed []bool, w *Worker) (bad Executor, ok bool) {
	for _, e := range w.Executors {
		n, known := x.number(e)
		if !known || placed[n] {
			return e, false
		}
		placed[n] = true
	}
	return Executor{}, true
}
