// Package host runs plugins as child processes, so that nothing one does can hold up a round or outlive the optimizer.
package host

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Folder is where plugins are installed.
type Folder struct {
	Path string
	// Reserved names belong to built-ins.
	Reserved []string
	// Log gets the plugins' failures, and what they print.
	Log *slog.Logger
}

// Host keeps the plugins of a folder running. It is safe for use from several goroutines.
type Host struct {
	folder Folder
	policy policy
	// rescans takes a channel to close once the folder has been read again.
	rescans chan chan struct{}

	mutex   sync.Mutex
	plugins map[string]*supervised
	// unreadable is why the last scan failed, if it did.
	unreadable error
}

const scanPeriod = time.Second

// New returns a host that knows no plugin until it is [Host.Run].
func New(folder Folder) *Host {
	return &Host{folder: folder, policy: defaultPolicy, rescans: make(chan chan struct{})}
}

// Run follows the folder until the context ends, and returns once no plugin runs.
func (h *Host) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	ticks := time.NewTicker(scanPeriod)
	defer ticks.Stop()
	for scanned := make(chan struct{}); ; {
		h.follow(ctx, &running)
		close(scanned)
		select {
		case <-ctx.Done():
			return
		case scanned = <-h.rescans:
		case <-ticks.C:
			scanned = make(chan struct{})
		}
	}
}

// follow starts what is new in the folder, and ends what has changed or gone. A folder that cannot be read changes nothing.
func (h *Host) follow(ctx context.Context, running *sync.WaitGroup) {
	files, err := h.folder.scan()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.unreadable = err; err != nil {
		return
	}
	before := h.plugins
	h.plugins = make(map[string]*supervised, len(files))
	for _, f := range files {
		if known := before[f.name]; known != nil && known.file == f {
			h.plugins[f.name] = known
			delete(before, f.name)
			continue
		}
		own, retire := context.WithCancel(ctx)
		p := newSupervised(f, h.policy, h.folder.Log, retire)
		h.plugins[f.name] = p
		running.Go(func() { p.run(own) })
	}
	for _, gone := range before {
		gone.retire()
	}
}

// Strategies returns the installed plugins for one round, which began and must be answered at these times.
// Those that cannot place now are among them, and say why when asked.
func (h *Host) Strategies(began, deadline time.Time) map[string]scheduler.Strategy {
	t := limitsOf(began, deadline)
	h.Refresh(min(t.perCall/4, 100*time.Millisecond))
	h.mutex.Lock()
	defer h.mutex.Unlock()
	strategies := make(map[string]scheduler.Strategy, len(h.plugins))
	for name, p := range h.plugins {
		if p.file.named {
			strategies[name] = &roundStrategy{host: h, name: name, limits: t}
		}
	}
	return strategies
}

// Refresh reads the folder now, so that a file counts from the moment that it is there. It waits only so long for a slow disk.
func (h *Host) Refresh(timeout time.Duration) {
	scanned, timeUp := make(chan struct{}), time.After(timeout)
	select {
	case h.rescans <- scanned:
		select {
		case <-scanned:
		case <-timeUp:
		}
	case <-timeUp:
	}
}

func (h *Host) plugin(name string) *supervised {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.plugins[name]
}

// Statuses lists the plugins by name. With an error, the folder cannot be read, and they are those from before.
func (h *Host) Statuses() ([]Status, error) {
	h.mutex.Lock()
	plugins, err := slices.Collect(maps.Values(h.plugins)), h.unreadable
	h.mutex.Unlock()
	statuses := make([]Status, len(plugins))
	for i, p := range plugins {
		statuses[i] = p.status()
	}
	slices.SortFunc(statuses, func(a, b Status) int { return cmp.Compare(a.Name, b.Name) })
	return statuses, err
}
