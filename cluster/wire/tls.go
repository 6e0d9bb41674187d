package wire

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"sync"
)

// encrypt starts TLS, and returns a value that only the two ends of this session share.
// Nobody is authenticated until both have proved the secret over that value.
func encrypt(raw net.Conn, r role) (net.Conn, []byte, error) {
	config := &tls.Config{
		MinVersion:                  tls.VersionTLS13,
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}
	var conn *tls.Conn
	if r == dialer {
		config.InsecureSkipVerify = true // the proofs identify the listener; its certificate does not
		conn = tls.Client(raw, config)
	} else {
		config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return throwawayCertificate() }
		conn = tls.Server(raw, config)
	}
	if err := conn.Handshake(); err != nil {
		return nil, nil, err
	}
	state := conn.ConnectionState()
	binding, err := state.ExportKeyingMaterial("EXPORTER-Channel-Binding", nil, 32) // RFC 9266
	return conn, binding, err
}

// throwawayCertificate is shown to anyone who dials, so it owes nothing to the secret.
var throwawayCertificate = sync.OnceValues(func() (*tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	var blank x509.Certificate
	der, err := x509.CreateCertificate(rand.Reader, &blank, &blank, public, private)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, err
})

// readError turns TLS's complaints about a record into ErrDamaged.
func readError(err error) error {
	_, badHeader := errors.AsType[tls.RecordHeaderError](err)
	// crypto/tls gives an alert that it raised no exported type, only this operation name.
	if alert, ok := errors.AsType[*net.OpError](err); badHeader || ok && alert.Op == "local error" {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return err
}
