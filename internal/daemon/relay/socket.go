package relay

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
)

// Socket is how commands reach the lines. It is a file that only Nimbus's user can open, and no route of the API:
// a line has the rights of Nimbus itself, which the dashboard's token must not give.
type Socket string

// SocketIn is that of the optimizer with this data folder.
func SocketIn(dir datadir.Dir) Socket { return Socket(filepath.Join(string(dir), "nimbus.sock")) }

// wish is a connection's first line, as JSON. The answer is an empty line, or else why there is none to Nimbus.
type wish struct{ Address, User string }

const patience = 8 * time.Second

// Serve listens from the first offer of a line until the context ends.
func (s Socket) Serve(ctx context.Context, lines *Lines) error {
	select {
	case <-lines.offered:
	case <-ctx.Done():
		return nil
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return err
		}
		go connect(ctx, conn, lines)
	}
}

// listen binds in a closed folder first, so that nobody connects before the file has its mode.
func (s Socket) listen() (*net.UnixListener, error) {
	closed, err := os.MkdirTemp(filepath.Dir(string(s)), "")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(closed) }()
	path := filepath.Join(closed, "s")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	return listener, errors.Join(os.Chmod(path, 0o600), os.Rename(path, string(s)))
}

func connect(ctx context.Context, conn net.Conn, lines *Lines) {
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var w wish
	var line net.Conn
	text, err := bufio.NewReader(conn).ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(text, &w)
	}
	if err == nil {
		line, err = lines.Dial(ctx, w.Address, w.User)
	}
	if err != nil {
		_, _ = fmt.Fprintln(conn, err)
		return
	}
	_, _ = fmt.Fprintln(conn)
	Join(conn, line)
}

// Dial asks the optimizer for a line.
func (s Socket) Dial(ctx context.Context, address, user string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", string(s))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var answer string
	err = json.NewEncoder(conn).Encode(wish{Address: address, User: user})
	if err == nil {
		answer, err = bufio.NewReader(conn).ReadString('\n')
	}
	if err == nil && answer != "\n" {
		err = errors.New(strings.TrimSpace(answer))
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}
