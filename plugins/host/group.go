package host

import (
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// group is a process group that does not outlive this process, however that ends. Its leader is
// a shell that waits for a pipe to close, and then removes the plugin's folder and kills the group.
type group struct {
	leader *exec.Cmd
	// pipe is held so that nothing closes it.
	pipe io.Closer
	once sync.Once
}

const leaderScript = `trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0`

func newGroup(folder string, environment []string) (g *group, err error) {
	g = &group{leader: exec.Command("/bin/sh", "-c", leaderScript, "stormvane-plugin-guard", folder)} //nolint:noctx // It must outlast any context.
	g.leader.Env, g.leader.Dir, g.leader.SysProcAttr = environment, "/", &syscall.SysProcAttr{Setpgid: true}
	if g.pipe, err = g.leader.StdinPipe(); err != nil {
		return nil, err
	}
	return g, g.leader.Start()
}

func (g *group) id() int { return g.leader.Process.Pid }

// kill signals only once: until the leader is reaped, no other group can have the id.
func (g *group) kill() {
	g.once.Do(func() {
		_ = syscall.Kill(-g.id(), syscall.SIGKILL)
		go func() { _ = g.leader.Wait() }()
	})
}
