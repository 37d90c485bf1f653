package nimbusclient

import (
	"context"
	"encoding/json"
	"net"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// signIns passes each line on to the address, unless it is for the refused user.
type signIns struct {
	users   []string
	refused string
}

func (s *signIns) Dial(ctx context.Context, address, user string) (net.Conn, error) {
	s.users = append(s.users, user)
	if user == "" || user != s.refused {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	near, far := net.Pipe()
	go func() {
		p := thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(far), nil), nil)
		name, _, number, _ := p.ReadMessageBegin(ctx)
		_ = p.WriteMessageBegin(ctx, name, thrift.EXCEPTION, number)
		_ = thrift.NewTApplicationException(notAsUser, "digest has no way").Write(ctx, p)
		_ = p.Flush(ctx)
	}()
	return near, nil
}

func TestACopyIsSubmittedAsItsOwnerOrNotAtAll(t *testing.T) {
	f, controller := newControl(t)
	f.conf = `{"topology.submitter.user":"ann","topology.submitter.principal":"ann@LAB"}`
	relay := &signIns{refused: "ann"}
	err := controller.Through(relay).Copy(t.Context(), "t-1", sized(1, 1))
	require.ErrorContains(t, err, "it belongs to ann, and digest has no way")
	require.Empty(t, f.submitted)

	relay.refused = ""
	require.NoError(t, controller.Through(relay).Copy(t.Context(), "t-1", sized(1, 1)))
	require.Len(t, f.submitted, 1)
	assert.Equal(t, "ann", relay.users[len(relay.users)-1])
}

func TestACopyDoesWithoutMaskedValuesThatAreNotItsOwners(t *testing.T) {
	f, controller := newControl(t)
	f.conf = `{"storm.zookeeper.topology.auth.payload":"*****","nimbus.thrift.tls.server.keystore.password":"*****"}`
	artifact := strings.Replace(dependency, "extra", "org-lib-1.0", 1)
	f.blobs[artifact], f.graph.DependencyArtifacts = []byte("lib"), []string{artifact}
	require.NoError(t, controller.Copy(t.Context(), "t-1", sized(1, 1)))
	copied := f.submitted[0]
	assert.NotContains(t, copied.conf, mask)
	var login map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(copied.conf), &login))
	assert.Regexp(t, `^"\w+:\w+"$`, string(login[keyZooKeeperLogin]))
	assert.NotEqual(t, artifact, copied.graph.DependencyArtifacts[0])
	assert.Equal(t, "lib", string(f.blobs[copied.graph.DependencyArtifacts[0]]))
}
