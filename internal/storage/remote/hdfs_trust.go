package remote

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"mrx/internal/storage/hadoopsite"
)

// authorities returns the certificates that Hadoop's own clients trust. Most
// clusters sign their own, and name them in ssl-client.xml.
func (h Hadoop) authorities() ([][]byte, error) {
	if h.Authorities != nil {
		return h.Authorities, nil
	}
	conf, err := hadoopsite.LoadFile("ssl-client.xml", hadoopsite.Directories()...)
	file := conf["ssl.client.truststore.location"]
	if err != nil || file == "" {
		return nil, err
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	certificates, err := readTrustStore(content, conf["ssl.client.truststore.password"])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return certificates, nil
}

// readTrustStore takes either of Java's formats.
func readTrustStore(content []byte, password string) (certificates [][]byte, _ error) {
	const jksMagic = "\xfe\xed\xfe\xed"
	if !bytes.HasPrefix(content, []byte(jksMagic)) {
		parsed, err := pkcs12.DecodeTrustStore(content, password)
		for _, certificate := range parsed {
			certificates = append(certificates, certificate.Raw)
		}
		return certificates, err
	}
	store := keystore.New()
	// The password only guards a checksum after the entries, which Java skips if it has none.
	if err := store.Load(bytes.NewReader(content), []byte(password)); err != nil && (password != "" || len(store.Aliases()) == 0) {
		return nil, err
	}
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			certificates = append(certificates, entry.Certificate.Content)
		}
	}
	return certificates, nil
}

// roots adds the authorities to the system's. The error says why some may be missing.
func (h Hadoop) roots() (*x509.CertPool, error) {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	authorities, err := h.authorities()
	for _, raw := range authorities {
		// Java's stores hold a few old ones that Go will not read.
		if certificate, err := x509.ParseCertificate(raw); err == nil {
			pool.AddCert(certificate)
		}
	}
	return pool, err
}
