package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// StandbyHost is the second Nimbus's name. ZooKeeper lists each Nimbus by that, so it needs its own.
const StandbyHost = "127.0.1.1"

// LayOutStandby writes a second Nimbus's storm.yaml: the first one's as it is now, and then the extra lines.
func (l *Lab) LayOutStandby(extra string) (confFile string, err error) {
	conf, err := os.ReadFile(l.ConfFile())
	if err != nil {
		return "", err
	}
	l.standbyPort = FreePort()
	conf = fmt.Appendf(conf, "\nstorm.local.hostname: %s\nnimbus.thrift.port: %d\nstorm.local.dir: %q\n"+
		"stormvane.http.address: \"127.0.0.1:0\"\nnimbus.code.sync.freq.secs: 1\n%s", StandbyHost, l.standbyPort, l.standbyDir(), extra)
	return l.standbyDir() + ".yaml", os.WriteFile(l.standbyDir()+".yaml", conf, 0o644)
}

func (l *Lab) standbyDir() string { return l.Path("standby") }

// StartStandby starts the second Nimbus, and returns the data folder of its optimizer once it is fit to lead.
// Submit topologies before it: Storm ends a standby whose timer and whose watch both copy a new topology's files at once.
func (l *Lab) StartStandby(ctx context.Context) (dataDir string, err error) {
	if l.standbyPort == 0 {
		if _, err := l.LayOutStandby(""); err != nil {
			return "", err
		}
	}
	l.standby, err = l.serveJava(ctx, "standby", l.standbyPort, l.standbyDir()+".yaml", nimbusClass)
	if err != nil {
		return "", err
	}
	return filepath.Join(l.standbyDir(), "stormvane"), Await(ctx, "the standby to copy every topology", l.standbyHasTopologies)
}

// SignalStandby sends a signal to the second Nimbus alone, such as one that freezes it.
func (l *Lab) SignalStandby(signal os.Signal) error { return l.standby.process.Signal(signal) }

// standbyHasTopologies fails while the standby, if elected, would give up the lead for lack of a topology's files.
func (l *Lab) standbyHasTopologies() error {
	cluster, err := l.Cluster()
	for _, name := range cluster.Topologies {
		for _, blob := range []string{"stormjar.jar", "stormcode.ser", "stormconf.ser"} {
			if found, _ := filepath.Glob(filepath.Join(l.standbyDir(), "blobs", "*", "data_"+name+"-*-"+blob, "data")); found == nil {
				return fmt.Errorf("it lacks the %s of %s", blob, name)
			}
		}
	}
	return err
}
