package lab

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
)

// Server is one that a test stops and starts again, on the same port.
type Server struct {
	// Address is HOST:PORT.
	Address string

	lab     *Lab
	name    string
	port    int
	command func() *exec.Cmd
	running *daemon
}

func (l *Lab) newServer(name string, port int, command func() *exec.Cmd) *Server {
	return &Server{Address: fmt.Sprint("127.0.0.1:", port), lab: l, name: name, port: port, command: command}
}

// Start returns once it listens. The lab's Stop ends it.
func (s *Server) Start(ctx context.Context) (err error) {
	if s.running, err = s.lab.start(s.name, s.command()); err != nil {
		return err
	}
	s.lab.others = append(s.lab.others, s.running)
	return s.running.awaitPort(ctx, s.port)
}

// Kill is kill -9.
func (s *Server) Kill() { s.running.kill() }

// Database is H2, which makes a database when one is first asked for.
func (l *Lab) Database() *Server {
	port := FreePort()
	return l.newServer("database", port, func() *exec.Cmd {
		return l.java("database", "", []string{filepath.Join(l.artifacts.KafkaClient, "*")}, "-Dh2.bindAddress=127.0.0.1", "org.h2.tools.Server",
			"-tcp", "-tcpPort", strconv.Itoa(port), "-ifNotExists", "-baseDir", l.Path("database"))
	})
}

// URL is that of one of a Database's, which writes each commit at once.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("jdbc:h2:tcp://%s/%s;WRITE_DELAY=0;DB_CLOSE_DELAY=-1;FILE_LOCK=FS", s.Address, database)
}

// Memcached is nil where that is not installed.
func (l *Lab) Memcached() *Server {
	if _, err := exec.LookPath("memcached"); err != nil {
		return nil
	}
	port := FreePort()
	return l.newServer("memcached", port, func() *exec.Cmd {
		// As root it insists on a user, and inside a user namespace there is no other.
		return exec.Command("memcached", "-l", "127.0.0.1", "-p", strconv.Itoa(port), "-u", "root") //nolint:noctx // Stop ends it.
	})
}

type numbers struct {
	Numbers []int64 `json:"numbers"`
}

// SQL runs a statement, and returns the first column of its result.
func (c *Client) SQL(url, statement string) ([]int64, error) {
	result, err := call[numbers](c, request{Call: "sql", URL: url, Statement: statement})
	return result.Numbers, err
}

// Letters reads the order numbers in a replay or dead-letter topic.
func (c *Client) Letters(topic string) ([]int64, error) {
	result, err := call[numbers](c, request{Call: "letters", Broker: c.lab.kafka.Address, Topic: topic})
	return result.Numbers, err
}
