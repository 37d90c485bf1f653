package listen

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/testkit/testcert"
)

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	listener, err := TCP(t.Context(), AnyLoopbackPort, Certificate{})
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	for _, address := range []string{":0", "0.0.0.0:0"} {
		_, err = TCP(t.Context(), address, Certificate{})
		assert.ErrorContains(t, err, "not a loopback address")
	}
}

func TestHalfACertificateIsRefused(t *testing.T) {
	certFile, _ := testcert.Write(t)
	_, err := TCP(t.Context(), AnyLoopbackPort, Certificate{CertFile: certFile})
	assert.ErrorContains(t, err, "cannot load")
}
