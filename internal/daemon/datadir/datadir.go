// Package datadir keeps the optimizer's tokens and says where its API listens.
package datadir

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// The token files. Each holds one line.
const (
	APIToken    = "api.token"
	BridgeToken = "bridge.token"
)

const (
	endpointFile    = "endpoint.json"
	endpointVersion = 1
)

// Dir is the path in stormvane.data.dir.
type Dir string

// Token reads a token, and refuses one that other users could have read.
func (d Dir) Token(name string) (string, error) {
	path := filepath.Join(string(d), name)
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users have access to %s: delete it to get a new token, or run chmod 600 on it", path)
	}
	content, err := os.ReadFile(path)
	token := strings.TrimSpace(string(content))
	if err == nil && token == "" {
		err = fmt.Errorf("%s is empty: delete it to get a new token", path)
	}
	return token, err
}

// EnsureToken reads a token, or makes it if there is none.
func (d Dir) EnsureToken(name string) (string, error) {
	token, err := d.Token(name)
	if errors.Is(err, fs.ErrNotExist) {
		token = rand.Text()
		err = d.Write(name, []byte(token+"\n"))
	}
	return token, err
}

// Ensure makes the folder if it is absent.
func (d Dir) Ensure() error {
	// The parent is storm.local.dir, which Storm may not have made yet and shares with workers.
	if err := os.MkdirAll(filepath.Dir(string(d)), 0o755); err != nil {
		return err
	}
	return os.MkdirAll(string(d), 0o700)
}

// Write replaces a file with one that only this user can read.
func (d Dir) Write(name string, content []byte) error {
	if err := d.Ensure(); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(string(d), name), content, 0o600)
}

// Endpoint is where a running optimizer serves its API.
type Endpoint struct {
	Version int    `json:"version"`
	PID     int    `json:"pid"`
	Address string `json:"address"`
	// CertFile is set when the API uses TLS.
	CertFile string `json:"cert_file,omitempty"`
}

// Announce records this process's endpoint, and returns the function that withdraws it.
func (d Dir) Announce(address, certFile string) (withdraw func(), err error) {
	mine := Endpoint{Version: endpointVersion, PID: os.Getpid(), Address: address, CertFile: certFile}
	content, err := json.Marshal(mine)
	if err == nil {
		err = d.Write(endpointFile, content)
	}
	return func() {
		if current, _ := d.Endpoint(); current == mine {
			_ = os.Remove(filepath.Join(string(d), endpointFile))
		}
	}, err
}

// Endpoint reads what the last optimizer announced. That process may have been killed since.
func (d Dir) Endpoint() (Endpoint, error) {
	path := filepath.Join(string(d), endpointFile)
	var e Endpoint
	content, err := os.ReadFile(path)
	if err != nil {
		return e, err
	}
	if err := json.Unmarshal(content, &e); err != nil {
		return e, fmt.Errorf("%s is damaged, and is written anew when the optimizer starts: %w", path, err)
	}
	if e.Version != endpointVersion {
		return e, fmt.Errorf("%s has version %d: use the stormvane binary that the optimizer runs", path, e.Version)
	}
	return e, nil
}

// UninstalledFile holds the time of the last uninstall, in RFC 3339.
const UninstalledFile = "uninstalled"

// Uninstalled is zero if Stormvane never was.
func (d Dir) Uninstalled() time.Time {
	content, _ := os.ReadFile(filepath.Join(string(d), UninstalledFile))
	when, _ := time.Parse(time.RFC3339Nano, string(content))
	return when
}
