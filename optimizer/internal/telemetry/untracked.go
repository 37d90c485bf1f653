package telemetry

import "github.com/stormvane/stormvane/scheduler"

// noteUntracked goes by the counts since each worker's start, so that it holds while the spouts rest.
// A worker that has yet to emit leaves what is known as it is.
func (t *topology) noteUntracked(windows []window) {
	// Storm counts one tuple in twenty, so a few say nothing.
	const enough = 100
	for i := range windows {
		w := &windows[i]
		for e := range w.to.Executors {
			before, now := &w.from.Executors[e], &w.to.Executors[e]
			c := t.index()[now.FirstTask].component
			switch {
			case c < 0 || t.Components[c].Kind != scheduler.Spout:
			case now.Acked+now.Failed > 0:
				delete(t.untracked, now.FirstTask)
			case before.Emitted >= enough && t.untracked == nil:
				t.untracked = map[int]bool{now.FirstTask: true}
			case before.Emitted >= enough:
				t.untracked[now.FirstTask] = true
			}
		}
	}
}
