package main

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAdviseTakesBrokersFromAClientsFileUnlessTheFlagNamesThem(t *testing.T) {
	closedPort := func() string {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		require.NoError(t, listener.Close())
		return listener.Addr().String()
	}
	const signIn = "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.username=ann\nsasl.password=hush\n"
	inFile, inFlag, file := closedPort(), closedPort(), filepath.Join(t.TempDir(), "client.properties")
	for _, c := range []struct {
		content, flag string
		status        int
		message       string
	}{
		{signIn + "bootstrap.servers=" + inFile, "--json", exitFailed, "cannot read from Kafka at " + inFile},
		{signIn + "bootstrap.servers=" + inFile, "--broker=" + inFlag, exitFailed, "cannot read from Kafka at " + inFlag},
		{signIn, "--json", exitBadInput, "has no bootstrap.servers"},
		{signIn + `sasl.jaas.config=M required password="hush`, "--json", exitBadInput, "check its quotes"},
	} {
		require.NoError(t, os.WriteFile(file, []byte(c.content), 0o600))
		status, output := stormvaneReading(t, "", "advise", "--topic", "t", "--command-config", file, c.flag)
		assert.Equal(t, c.status, status, output)
		assert.Contains(t, output, c.message)
		assert.NotContains(t, output, "hush")
	}
}
