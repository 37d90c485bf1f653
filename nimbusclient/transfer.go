package nimbusclient

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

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

// topologyJar returns the jar's place in Nimbus's inbox, which Nimbus empties by itself.
func (t *transfer) topologyJar(ctx context.Context, id string) (string, error) {
	location, err := t.BeginFileUpload(ctx)
	if err == nil {
		err = t.stream(ctx, id+"-stormjar.jar", func(chunk []byte) error { return t.UploadChunk(ctx, location, chunk) })
	}
	if err == nil {
		err = t.FinishFileUpload(ctx, location)
	}
	return location, err
}

// dependencies gives the graph blobs of its own, because Nimbus deletes a topology's dependency jars with it.
// Dependency artifacts stay shared: Nimbus never deletes those, and so would keep each duplicate for ever.
func (t *transfer) dependencies(ctx context.Context, graph *wire.StormTopology) (err error) {
	for i, key := range graph.DependencyJars {
		if graph.DependencyJars[i], err = t.duplicate(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (t *transfer) duplicate(ctx context.Context, key string) (string, error) {
	meta, err := t.GetBlobMeta(ctx, key)
	if err != nil {
		return "", namingBlob(err, key)
	}
	fresh := freshKey(key)
	session, err := t.BeginCreateBlob(ctx, fresh, meta.Settable)
	if err != nil {
		return "", err
	}
	t.created = append(t.created, fresh)
	err = t.stream(ctx, key, func(chunk []byte) error { return t.UploadBlobChunk(ctx, session, chunk) })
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
	var id [16]byte
	_, _ = rand.Read(id[:])
	stem := uniquePart.ReplaceAllString(strings.TrimSuffix(key, path.Ext(key)), "")
	return fmt.Sprintf("%s-%x-%x-%x-%x-%x%s", stem, id[:4], id[4:6], id[6:8], id[8:10], id[10:], path.Ext(key))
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
