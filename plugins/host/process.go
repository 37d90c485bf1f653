package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// process is go-plugin's runner. Its own would hand the plugin our standard input, trust it to
// keep its output short, wait for one that is frozen, and leave its children behind.
type process struct {
	image  *image
	output *output
	// environment and folder, which is for the socket, come from go-plugin.
	environment []string
	folder      string
	// ended closes once the process is gone.
	ended chan struct{}

	mutex sync.Mutex
	child *os.Process
	group *group
	// cause is the first reason for which the process ended, or was told to.
	cause error
}

// Start implements go-plugin's runner.
func (p *process) Start(context.Context) error {
	started := make(chan error)
	go func() {
		defer close(p.ended)
		defer p.output.close()
		// The plugin dies with the thread that started it, so that thread stays here.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		command, err := p.start()
		if started <- err; err != nil {
			_ = p.end(fmt.Errorf("it cannot be started: %w", explainStart(err)))
			return
		}
		_ = command.Wait()
		_ = p.end(fmt.Errorf("it %s%s", describeExit(command.ProcessState), p.output.lastWords()))
	}()
	return <-started
}

func (p *process) start() (*exec.Cmd, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.cause != nil {
		return nil, p.cause
	}
	// Nimbus's environment may hold secrets. A script needs PATH to find its interpreter.
	path := []string{"PATH=" + os.Getenv("PATH")}
	g, err := newGroup(p.folder, path)
	if err != nil {
		return nil, err
	}
	p.group = g
	command := &exec.Cmd{
		Path: p.image.path, Args: []string{p.image.path}, Env: append(path, p.environment...), Dir: filepath.Dir(p.image.path),
		Stdout: p.output.stream(true), Stderr: p.output.stream(false), SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Pgid: g.id()},
		// A child of the plugin may hold its output open.
		WaitDelay: 50 * time.Millisecond,
	}
	dieWithThread(command.SysProcAttr)
	if p.image.inMemory != nil {
		// The link gives the process the plugin's name in ps and top.
		const firstExtraFile = 3
		command.ExtraFiles, command.Path = []*os.File{p.image.inMemory}, filepath.Join(p.folder, filepath.Base(p.image.path))
		err = os.Symlink(descriptorPath(firstExtraFile), command.Path)
	}
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		p.child = command.Process
		killFirstForMemory(p.child.Pid)
	}
	return command, err
}

func explainStart(err error) error {
	switch {
	case errors.Is(err, syscall.ENOEXEC):
		return errors.New("it is neither a program for this machine nor a script with a #! line")
	case errors.Is(err, syscall.ENOENT):
		return errors.New("the interpreter that it names is missing, or its first line ends as on Windows")
	case errors.Is(err, syscall.EACCES):
		return errors.New("it may not be executed")
	default:
		return err
	}
}

func describeExit(state *os.ProcessState) string {
	if state == nil {
		return "ended"
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Sprintf("ended by a signal (%s)", status.Signal())
	}
	return fmt.Sprint("exited with status ", state.ExitCode())
}

// end kills the plugin with all that it started, and does not wait. It returns the first cause that it was given.
func (p *process) end(cause error) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.cause == nil {
		p.cause = cause
	}
	if p.child != nil {
		// It may have left its group.
		_ = p.child.Kill()
	}
	if p.group != nil {
		p.group.kill()
	}
	return p.cause
}

// failure is nil while the process is of use.
func (p *process) failure() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.cause
}

// endUnlessDying is for a fault that may only be the first sign of the process's end, which makes the better reason.
func (p *process) endUnlessDying(ctx context.Context, cause error) error {
	select {
	case <-p.ended:
	case <-ctx.Done():
	case <-time.After(500 * time.Millisecond):
	}
	return p.end(cause)
}

func (p *process) pid() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.child == nil {
		return 0
	}
	return p.child.Pid
}

func (p *process) Wait(context.Context) error {
	<-p.ended
	return nil
}

// Kill does nothing: whoever gets go-plugin's error ends the process, with that as the cause.
func (*process) Kill(context.Context) error { return nil }

func (p *process) ID() string { return strconv.Itoa(p.pid()) }

func (p *process) Name() string { return p.image.path }

func (*process) Diagnose(context.Context) string { return "" }

func (p *process) Stdout() io.ReadCloser { return p.output.handshakeReader() }

func (*process) Stderr() io.ReadCloser { return io.NopCloser(strings.NewReader("")) }

// PluginToHost keeps a plugin from serving where other users could call it, and from sending the host anywhere else.
func (p *process) PluginToHost(network, address string) (string, string, error) {
	if network != "unix" || filepath.Dir(filepath.Clean(address)) != filepath.Clean(p.folder) {
		return "", "", p.end(errors.New("it does not serve on a Unix socket in PLUGIN_UNIX_SOCKET_DIR"))
	}
	return network, address, nil
}

func (*process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
