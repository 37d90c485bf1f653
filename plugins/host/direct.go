package host

import (
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Direct is a plugin for one command. It starts when it is first needed, and once it has ended it stays so until it is closed.
// It serves one goroutine at a time.
type Direct struct {
	// Limit is how long a call may take.
	Limit time.Duration

	file    file
	log     *slog.Logger
	session *session
	failed  error
}

// directLimit is long, so that a slow machine does not change an offline plan.
const directLimit = 30 * time.Second

// Open is for a program that the user named, wherever it is and whoever can write it.
func Open(path string, log *slog.Logger) *Direct {
	return newDirect(file{name: filepath.Base(path), path: path, vouchedFor: true}, log)
}

// Open returns all that a [Host] would find in the folder, by name.
func (f Folder) Open() ([]*Direct, error) {
	files, err := f.scan()
	plugins := make([]*Direct, len(files))
	for i, found := range files {
		plugins[i] = newDirect(found, f.Log)
	}
	return plugins, err
}

func newDirect(f file, log *slog.Logger) *Direct {
	return &Direct{Limit: directLimit, file: f, log: log.With("plugin", f.name)}
}

// Name is the file's.
func (d *Direct) Name() string { return d.file.name }

// Start starts the plugin, unless it has been tried already. The state is Running or, with a Problem, Refused.
func (d *Direct) Start(ctx context.Context) Status {
	if d.session == nil && d.failed == nil {
		d.session, d.failed = launch(ctx, d.file, d.log)
	}
	if d.failed != nil {
		return Status{Name: d.file.name, Path: d.file.path, State: Refused, Problem: d.failed.Error()}
	}
	s := d.session
	return Status{
		Name: d.file.name, Path: d.file.path, State: Running, Description: s.Description, SHA256: s.image.sum, Checked: s.image.checked, PID: s.pid(),
	}
}

// Place implements [scheduler.Strategy].
func (d *Direct) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	if d.Start(context.Background()); d.failed != nil {
		return scheduler.Placement{}, d.failed
	} else if !d.session.Strategy {
		return scheduler.Placement{}, errNoStrategy
	}
	return d.session.place(p, searchTime(d.Limit), d.Limit)
}

// Ended says whether the plugin did not start, or no longer runs.
func (d *Direct) Ended() bool {
	return d.failed != nil || d.session != nil && d.session.failure() != nil
}

// Close ends the plugin. The next call starts it anew.
func (d *Direct) Close() {
	if d.session != nil {
		d.session.close()
	}
	d.session, d.failed = nil, nil
}
