package wire

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode/utf8"
)

// SecretVariable is the environment variable that holds the shared secret.
const SecretVariable = "MRX_SECRET"

const (
	shortestSecret = 16   // characters
	longestSecret  = 4096 // bytes
	stretchRounds  = 50_000
	secretHint     = "make one with `openssl rand -hex 16` and give it to the job and to every peer"
)

// Security is what one end brings to a handshake.
type Security struct {
	Secret string
	// Plaintext offers to go without encryption. It takes effect only if both ends offer it.
	Plaintext bool
}

// Check refuses a secret that is missing or too short.
func (s Security) Check() error {
	switch n := utf8.RuneCountInString(s.Secret); {
	case n == 0:
		return errors.New("no secret: set " + SecretVariable + " or --secret-file; " + secretHint)
	case n < shortestSecret:
		return fmt.Errorf("the secret has %d characters and needs at least %d: %s", n, shortestSecret, secretHint)
	case len(s.Secret) > longestSecret:
		return fmt.Errorf("the secret is longer than %d bytes: %s", longestSecret, secretHint)
	}
	return nil
}

// NewSecret returns a random secret of at least 128 bits, as one line of text.
func NewSecret() string { return rand.Text() }

// LoadSecret returns the checked secret in file or, if file is "", in MRX_SECRET.
// Trailing line ends are no part of it.
func LoadSecret(file string) (string, error) {
	secret := os.Getenv(SecretVariable)
	if file != "" {
		var err error
		if secret, err = readSecretFile(file); err != nil {
			return "", fmt.Errorf("--secret-file: %w", err)
		}
	}
	secret = strings.TrimRight(secret, "\r\n")
	if err := (Security{Secret: secret}).Check(); err != nil {
		return "", err
	}
	return secret, nil
}

func readSecretFile(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, 2*longestSecret))
	if err == nil && len(text) == 0 {
		err = fmt.Errorf("%s is empty and holds no secret: %s", name, secretHint)
	}
	return strings.TrimPrefix(string(text), "\ufeff"), err
}

// stretched remembers the last key: a process has one secret and many connections.
var stretched struct {
	sync.Mutex
	secret string
	key    []byte
}

// key stretches the secret, so that each guess at one that a person chose is slow.
func (s Security) key() ([]byte, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	stretched.Lock()
	defer stretched.Unlock()
	if stretched.secret != s.Secret {
		key, err := pbkdf2.Key(sha256.New, s.Secret, []byte("mrx peer authentication"), stretchRounds, sha256.Size)
		if err != nil {
			return nil, err
		}
		stretched.secret, stretched.key = s.Secret, key
	}
	return stretched.key, nil
}
