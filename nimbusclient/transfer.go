package nimbusclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// mostChunkBytes is well below the 1 MiB that Nimbus accepts in a request by default.
const mostChunkBytes = 256 << 10

// uniquePart ends the key of a blob that belongs to one topology.
var uniquePart = regexp.MustCompile(`-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// transfer reads blobs from Nimbus and gives them back under other names, a chunk at a time.
type transfer struct {
	*connection
	timeout time.Duration
	created []string
}

// codeOf uploads the jar in the file or, without one, that of the topology with the id, and the graph's dependencies.
// It returns the jar's place in Nimbus's inbox, which Nimbus empties by itself.
func (t *transfer) codeOf(ctx context.Context, id, file string, graph *wire.StormTopology) (string, error) {
	location, err := t.BeginFileUpload(ctx)
	upload := func(chunk []byte) error { return t.UploadChunk(ctx, location, chunk) }
	if err == nil && file != "" {
		err = t.streamFile(file, upload)
	} else if err == nil {
		err = t.stream(ctx, id+"-stormjar.jar", upload)
	}
	if err == nil {
		err = t.FinishFileUpload(ctx, location)
	}
	if err == nil {
		err = t.dependencies(ctx, graph)
	}
	return location, err
}

// addDependency puts a file on the workers' classpath, as `storm jar --jars` does.
func (t *transfer) addDependency(ctx context.Context, file string, graph *wire.StormTopology) error {
	const others, user, read, all = 1, 2, 1, 7
	meta := &wire.SettableBlobMeta{Acl: []*wire.AccessControl{{Type: user, Access: all}, {Type: others, Access: read}}}
	key, err := t.create(ctx, "dep-stormvane.jar", meta, func(upload func([]byte) error) error { return t.streamFile(file, upload) })
	graph.DependencyJars = append(graph.DependencyJars, key)
	return err
}

func (t *transfer) streamFile(path string, upload func([]byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for chunk := make([]byte, mostChunkBytes); ; {
		n, err := file.Read(chunk)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if t.allow(t.timeout); err == nil {
			err = upload(chunk[:n])
		}
		if err != nil {
			return err
		}
	}
}

// dependencies gives the graph blobs of its own, because Nimbus deletes a topology's dependency jars with it.
// Storm 3 does so with artifacts too. Those under a key that all topologies share are never deleted while in use.
func (t *transfer) dependencies(ctx context.Context, graph *wire.StormTopology) (err error) {
	for i, key := range graph.DependencyJars {
		if graph.DependencyJars[i], err = t.duplicate(ctx, key); err != nil {
			return err
		}
	}
	graph.DependencyArtifacts = slices.Clone(graph.DependencyArtifacts)
	for i, key := range graph.DependencyArtifacts {
		if err == nil && uniquePart.MatchString(strings.TrimSuffix(key, path.Ext(key))) {
			graph.DependencyArtifacts[i], err = t.duplicate(ctx, key)
		}
	}
	return err
}

func (t *transfer) duplicate(ctx context.Context, key string) (string, error) {
	meta, err := t.GetBlobMeta(ctx, key)
	if err != nil {
		return "", namingBlob(err, key)
	}
	return t.create(ctx, key, meta.Settable, func(upload func([]byte) error) error { return t.stream(ctx, key, upload) })
}

// create makes a blob under a fresh key that is like the given one.
func (t *transfer) create(ctx context.Context, like string, meta *wire.SettableBlobMeta, fill func(upload func([]byte) error) error) (string, error) {
	fresh := freshKey(like)
	session, err := t.BeginCreateBlob(ctx, fresh, meta)
	if err != nil {
		return "", err
	}
	t.created = append(t.created, fresh)
	err = fill(func(chunk []byte) error { return t.UploadBlobChunk(ctx, session, chunk) })
	if err == nil {
		err = t.FinishBlobUpload(ctx, session)
	}
	if err == nil {
		// Other Nimbuses learn of the blob from this, and cannot lead without it.
		err = t.CreateStateInZookeeper(ctx, fresh)
	}
	return fresh, err
}

// freshKey replaces the key's UUID, so that a copy of a copy has no longer a file name.
func freshKey(key string) string {
	stem := uniquePart.ReplaceAllString(strings.TrimSuffix(key, path.Ext(key)), "")
	return stem + "-" + uuid.NewString() + path.Ext(key)
}

func (t *transfer) stream(ctx context.Context, key string, upload func([]byte) error) error {
	download, err := t.BeginBlobDownload(ctx, key)
	if err != nil {
		return namingBlob(err, key)
	}
	var size int64
	for {
		t.allow(t.timeout)
		chunk, err := t.DownloadBlobChunk(ctx, download.Session)
		if err != nil {
			return err
		}
		if len(chunk) == 0 {
			break
		}
		size += int64(len(chunk))
		for part := range slices.Chunk(chunk, mostChunkBytes) {
			if err := upload(part); err != nil {
				return err
			}
		}
	}
	if download.IsSetDataSize() && size != download.GetDataSize() {
		return fmt.Errorf("it gave %d of the %d bytes of %s", size, download.GetDataSize(), key)
	}
	return nil
}

func namingBlob(err error, key string) error {
	if errors.As(err, new(*wire.KeyNotFoundException)) {
		return fmt.Errorf("it has no blob %s", key)
	}
	return err
}
