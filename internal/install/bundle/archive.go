package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// Where the archive's files go, under a supervisor's Storm home. The plugin finds the folder beside its jar.
const (
	JarName           = "stormvane-metrics.jar"
	JarPath           = "extlib/" + JarName
	CredentialsFolder = "extlib/stormvane-metrics.d" //nolint:gosec // It is a path.
)

// Archive is the supervisor bundle, as tar.gz. The same input gives the same bytes. Its credentials are named after
// the certificate, so that the bundles of several Nimbus hosts unpack side by side.
func (i Identity) Archive(jar []byte, port string) ([]byte, error) {
	certificate := i.Pair.Certificate[0]
	credentials := fmt.Appendf(nil, "version=1\nport=%s\ntoken=%s\ncertificate=%s\n", port, i.Token, base64.StdEncoding.EncodeToString(certificate))
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressor)
	add := func(name string, kind byte, mode int64, content []byte) error {
		err := files.WriteHeader(&tar.Header{
			Name: name, Typeflag: kind, Mode: mode, Size: int64(len(content)), ModTime: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC),
		})
		if err == nil {
			_, err = files.Write(content)
		}
		return err
	}
	// Workers may run as any user, and the token can do nothing but report.
	err := errors.Join(
		add(JarPath, tar.TypeReg, 0o644, jar), add(CredentialsFolder+"/", tar.TypeDir, 0o755, nil),
		add(fmt.Sprintf("%s/%.6x.properties", CredentialsFolder, sha256.Sum256(certificate)), tar.TypeReg, 0o644, credentials),
		files.Close(), compressor.Close())
	return archive.Bytes(), err
}

// JarIn reads the jar back out of a bundle.
func JarIn(path string) ([]byte, error) {
	archive, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	content, err := gzip.NewReader(bytes.NewReader(archive))
	if err == nil {
		files := tar.NewReader(content)
		var first *tar.Header
		if first, err = files.Next(); err == nil && first.Name == JarPath {
			return io.ReadAll(files)
		}
	}
	return nil, errors.Join(fmt.Errorf("%s is no supervisor bundle", path), err)
}
