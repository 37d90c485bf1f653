package lab

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// daemon is a JVM that leads a process group, which its children stay in.
type daemon struct {
	name    string
	logs    string
	process *os.Process
	ended   chan struct{}
}

// Java is the command that Storm's own scripts would run.
func Java() string {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		return filepath.Join(home, "bin", "java")
	}
	return "java"
}

// java has the classpath that the storm script gives a daemon. An empty confFile means Nimbus's.
func (l *Lab) java(name, confFile string, extraJars []string, args ...string) *exec.Cmd {
	classpath := []string{"lib/*", "extlib/*", "extlib-daemon/*"}
	if name == "ui" {
		classpath = append(classpath, "lib-webapp/*")
	}
	for i := range classpath {
		classpath[i] = filepath.Join(l.Home, classpath[i])
	}
	classpath = append(classpath, filepath.Dir(l.ConfFile()))
	options := append(strings.Fields(quickStart), "-Xmx512m", "-cp", strings.Join(append(classpath, extraJars...), ":"),
		"-Dstorm.home="+l.Home, "-Dstorm.log.dir="+l.LogDir(), "-Dstorm.conf.file="+confFile, "-Ddaemon.name="+name,
		"-Djava.security.krb5.conf="+l.Path("krb5.conf"),
		"-Dlog4j.configurationFile="+filepath.Join(l.Home, "log4j2", "daemon.xml"))
	return l.plainJava(append(options, args...)...)
}

// stormOptions is what the storm script makes of each -c.
func stormOptions(overrides ...string) string {
	escaped := make([]string, len(overrides))
	for i, override := range overrides {
		escaped[i] = url.QueryEscape(override)
	}
	return "-Dstorm.options=" + strings.Join(escaped, ",")
}

func (l *Lab) plainJava(args ...string) *exec.Cmd {
	return l.command(append([]string{Java(), "-Djava.io.tmpdir=" + l.dir}, args...)...)
}

func (l *Lab) command(words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...) //nolint:noctx // Stop ends it.
	command.Dir = l.dir
	return command
}

// serveJava returns once the daemon listens.
func (l *Lab) serveJava(ctx context.Context, name string, port int, confFile string, args ...string) (*daemon, error) {
	server := l.newServer(name, port, func() *exec.Cmd { return l.java(name, confFile, nil, args...) })
	err := server.Start(ctx)
	return server.running, err
}

func (l *Lab) start(name string, command *exec.Cmd) (*daemon, error) {
	d := &daemon{name: name, logs: filepath.Join(l.LogDir(), name), ended: make(chan struct{})}
	output, err := os.OpenFile(d.logs+".out", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Close() }()
	if command.Stderr = output; command.Stdout == nil {
		command.Stdout = output
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: l.user}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", name, err)
	}
	d.process = command.Process
	go func() {
		defer close(d.ended)
		_ = command.Wait()
	}()
	return d, nil
}

func (d *daemon) alive() bool {
	select {
	case <-d.ended:
		return false
	default:
		return true
	}
}

func (d *daemon) kill() {
	_ = d.process.Kill()
	<-d.ended
}

func (d *daemon) killGroup() {
	_ = syscall.Kill(-d.process.Pid, syscall.SIGKILL)
	<-d.ended
}

func (d *daemon) awaitPort(ctx context.Context, port int) error {
	err := Await(ctx, d.name+" to listen", func() error {
		conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
		if err == nil {
			_ = conn.Close()
		}
		if !d.alive() {
			return nil
		}
		return err
	})
	if err == nil && !d.alive() {
		return fmt.Errorf("%s exited: see %s.log and %[2]s.out", d.name, d.logs)
	}
	return err
}
