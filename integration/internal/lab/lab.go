// Package lab runs a real Storm cluster on this machine: ZooKeeper, Nimbus, and supervisors that launch worker JVMs.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Node describes a supervisor.
type Node struct {
	Slots int
	// CPUPercent is the capacity that it declares. Zero leaves Storm's default.
	CPUPercent int
	// Tags are separated by commas.
	Tags string
}

// Options describe a lab.
type Options struct {
	Nodes []Node
	// Conf is YAML that every daemon's storm.yaml ends with, so it overrides the lab's own settings.
	Conf string
	// StockWorkers keeps Storm's own settings for workers, as a throughput figure needs.
	StockWorkers bool
	// Ports, if set, has FixedPorts entries to use instead of any free ones.
	Ports []int
	// Network, if set, has the one node at FarHost, and Nimbus at NearHost.
	Network *Network
	// Release, if set, is an unpacked archive to use in place of the one in dist/.
	Release string
	// Unprivileged runs nothing as root.
	Unprivileged bool
	// Image has the folders of Storm's official image, for [Lab.BuildImage].
	Image bool
	// SignIn, if set, is what Nimbus demands, together with Storm's ACL authorizer.
	SignIn SignIn
}

// FixedPorts is the number of ports that a user may want to reach: see [Lab.Addresses].
const FixedPorts = 4

const nimbusClass = "org.apache.storm.daemon.nimbus.Nimbus"

// Lab is a cluster in one folder.
type Lab struct {
	// Home is Nimbus's Storm home. The supervisors share its jars.
	Home string
	*Client
	// Overrides are the KEY=VALUE that Nimbus is started with, as by `storm nimbus -c`.
	Overrides []string

	dir       string
	artifacts Artifacts
	options   Options

	zooKeeperPort, nimbusPort, apiPort, uiPort, standbyPort int

	nimbus, standby *daemon
	supervisors     []*daemon
	others          []*daemon
	kafka           *kafka
	// cgroups holds the folder of each supervisor that was capped.
	cgroups map[int]string
	// user runs the lab's processes, unless it is nil.
	user *syscall.Credential
}

// New lays a lab out in dir, and starts nothing yet.
func New(dir string, options Options) (*Lab, error) {
	artifacts, err := FindArtifacts()
	if err != nil {
		return nil, err
	}
	l := &Lab{Home: filepath.Join(dir, "storm"), dir: dir, artifacts: artifacts, options: options}
	if options.Image {
		l.Home = l.Path("apache-storm")
	}
	if options.Ports == nil {
		options.Ports = freePorts(FixedPorts)
	}
	l.zooKeeperPort, l.nimbusPort, l.apiPort, l.uiPort = options.Ports[0], options.Ports[1], options.Ports[2], options.Ports[3]
	if options.Release != "" {
		l.artifacts.Stormvane = filepath.Join(options.Release, "bin", "stormvane")
	}
	if l.Client = (&Client{lab: l}); options.Unprivileged {
		return l, errors.Join(l.copyStorm(), l.layOut(), l.dropRoot())
	}
	return l, l.layOut()
}

// Use lays a lab out in a temporary folder, does the work, and stops the lab. It keeps the folder if the work fails.
func Use(purpose string, options Options, work func(*Lab) error) error {
	dir, err := os.MkdirTemp("", "stormvane-"+purpose+"-")
	if err != nil {
		return err
	}
	l, err := New(dir, options)
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	err = work(l)
	l.Stop()
	if err != nil {
		return fmt.Errorf("%w\nThe logs are in %s", err, l.LogDir())
	}
	return os.RemoveAll(dir)
}

// Path is that of a file in the lab's folder.
func (l *Lab) Path(name string) string { return filepath.Join(l.dir, name) }

// Start returns once Nimbus knows every supervisor. Call Stop even if it fails.
func (l *Lab) Start(ctx context.Context) error {
	const zooKeeper = "org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain"
	_, err := l.serveJava(ctx, "zookeeper", l.zooKeeperPort, "", zooKeeper, l.Path("zoo.cfg"))
	if err != nil {
		return err
	}
	if err := l.startKDC(ctx); err != nil {
		return err
	}
	if err := l.StartNimbus(ctx); err != nil {
		return err
	}
	l.supervisors = make([]*daemon, len(l.options.Nodes))
	for i := range l.options.Nodes {
		if err := l.StartNode(i); err != nil {
			return err
		}
	}
	if l.artifacts.hasUI() {
		_, err = l.serveJava(ctx, "ui", l.uiPort, "", "org.apache.storm.daemon.ui.UIServer")
		if err != nil {
			return err
		}
	}
	return Await(ctx, "the supervisors to register", func() error {
		cluster, err := l.Cluster()
		if err == nil && cluster.Supervisors < len(l.supervisors) {
			err = fmt.Errorf("%d of %d have; their logs are in %s", cluster.Supervisors, len(l.supervisors), l.LogDir())
		}
		return err
	})
}

// StartNode starts a supervisor, or starts it again after KillNode.
func (l *Lab) StartNode(node int) (err error) {
	command := l.java(supervisorName(node), l.supervisorConf(node), nil, "org.apache.storm.daemon.supervisor.Supervisor")
	if network := l.options.Network; network != nil {
		command = l.command(append(network.entry(), command.Args...)...)
	}
	l.supervisors[node], err = l.start(supervisorName(node), command)
	return err
}

// StartNimbus starts Nimbus, or starts it again after KillNimbus.
func (l *Lab) StartNimbus(ctx context.Context) (err error) {
	l.nimbus, err = l.start("nimbus", l.java("nimbus", "", nil, stormOptions(l.Overrides...), nimbusClass))
	if err != nil {
		return err
	}
	return l.nimbus.awaitPort(ctx, l.nimbusPort)
}

// StopNimbus shuts Nimbus down in good order, so that it gives up the lead at once.
func (l *Lab) StopNimbus() {
	_ = l.nimbus.process.Signal(syscall.SIGTERM)
	<-l.nimbus.ended
}

// KillNimbus is kill -9 of Nimbus alone, not of its children.
func (l *Lab) KillNimbus() { l.nimbus.kill() }

// SignalNimbus sends a signal to Nimbus alone, such as one that freezes it.
func (l *Lab) SignalNimbus(signal os.Signal) error { return l.nimbus.process.Signal(signal) }

// NimbusAlive says whether the Nimbus that was last started still runs.
func (l *Lab) NimbusAlive() bool { return l.nimbus.alive() }

// KillNode ends a supervisor and its workers at once, as a power cut would.
func (l *Lab) KillNode(node int) { l.supervisors[node].killGroup() }

// StopNode shuts a supervisor down in good order, so that Nimbus misses it at once. It should have no workers.
func (l *Lab) StopNode(node int) {
	_ = l.supervisors[node].process.Signal(syscall.SIGTERM)
	<-l.supervisors[node].ended
}

// Stop ends every process of the lab.
func (l *Lab) Stop() {
	l.stopClient()
	for _, d := range append(append(l.supervisors, l.nimbus), l.others...) {
		if d != nil {
			d.killGroup()
		}
	}
	l.removeCgroups()
}

// Host is the name that a supervisor reports.
func Host(node int) string { return fmt.Sprint("127.0.0.", node+2) }

func supervisorName(node int) string { return fmt.Sprint("supervisor-", node+1) }

// NimbusAddress is where the first Nimbus serves Thrift.
func (l *Lab) NimbusAddress() string { return fmt.Sprint("127.0.0.1:", l.nimbusPort) }

// LogDir holds a log for each daemon, and the workers' under workers-artifacts.
func (l *Lab) LogDir() string { return filepath.Join(l.Home, "logs") }

// Log returns what a daemon, such as "nimbus", has logged so far.
func (l *Lab) Log(daemon string) string {
	content, _ := os.ReadFile(filepath.Join(l.LogDir(), daemon+".log"))
	return string(content)
}

// Addresses lists where the lab listens, as pairs of name and address.
func (l *Lab) Addresses() [][2]string {
	addresses := [][2]string{
		{"ZooKeeper", fmt.Sprint("127.0.0.1:", l.zooKeeperPort)},
		{"Nimbus (Thrift)", l.NimbusAddress()},
		{"Stormvane API", fmt.Sprint("http://127.0.0.1:", l.apiPort)},
	}
	if l.artifacts.hasUI() {
		addresses = append(addresses, [2]string{"Storm UI", fmt.Sprint("http://127.0.0.1:", l.uiPort)})
	}
	return addresses
}

// Await calls check until it returns nil. On giving up, it reports check's last complaint.
func Await(ctx context.Context, what string, check func() error) error {
	// Generous, because JVMs start slowly on a busy machine. Success never waits for it.
	const patience = 3 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting for %s: %w", what, err)
		case <-time.After(200 * time.Millisecond):
		}
	}
}
