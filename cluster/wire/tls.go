package wire

import (
	"bufio"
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

// A gatherer lies below TLS, which would make a system call for each record of 16 KiB.
type gatherer struct {
	net.Conn
	mutex   sync.Mutex // TLS also writes alerts while it reads
	records *bufio.Writer
}

var recordWriters = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 80<<10) }}

func (g *gatherer) Write(p []byte) (int, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.records == nil {
		return g.Conn.Write(p)
	}
	return g.records.Write(p)
}

// gather joins the writes that send causes.
func (g *gatherer) gather(send func() error) error {
	records := recordWriters.Get().(*bufio.Writer)
	defer recordWriters.Put(records)
	defer records.Reset(nil)
	records.Reset(g.Conn)
	g.mutex.Lock()
	g.records = records
	g.mutex.Unlock()
	err := send()
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.records = nil; err != nil {
		return err
	}
	return records.Flush()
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
