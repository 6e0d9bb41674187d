package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"mrx/internal/base/memory"
	"mrx/internal/storage"
	"mrx/internal/value/gnusort"
)

// drawSalt fixes the order of -R here, once, since it travels with the job to every peer.
func (o *sortOptions) drawSalt() error {
	order, err := gnusort.Compile(o.GNU)
	if err != nil || !order.IsRandom() {
		return err
	}
	source := rand.Reader
	if o.randomSource != "" {
		file, err := os.Open(o.randomSource)
		if err != nil {
			return fmt.Errorf("--random-source: %w", err)
		}
		defer file.Close()
		source = file
	}
	if _, err := io.ReadFull(source, o.GNU.Salt[:]); err != nil {
		return fmt.Errorf("--random-source %s does not give %d bytes: %w", o.randomSource, len(o.GNU.Salt), err)
	}
	return nil
}

// listedFiles returns the names in --files0-from.
func (o *sortOptions) listedFiles(c *console) (names []string, err error) {
	list := os.Stdin
	if o.fileList != storage.Stdin {
		if list, err = os.Open(o.fileList); err != nil {
			return nil, fmt.Errorf("--files0-from: %w", err)
		}
		defer list.Close()
	}
	account := o.start(c).Account()
	var held memory.Size
	scanner := bufio.NewScanner(list)
	scanner.Split(scanName)
	for err == nil && scanner.Scan() {
		name := scanner.Text()
		names, held = memory.Append(names, name), held+memory.OfString(name)
		err = account.Charge(memory.OfString(name))
		if name == "" || name == storage.Stdin {
			err = fmt.Errorf("name %d is %q, which is no file", len(names), name)
		}
	}
	err = cmp.Or(err, scanner.Err())
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		err = errors.New("a name is too long; each must end with NUL, as from find -print0")
	case err == nil && names == nil:
		err = errors.New("it names no file")
	}
	if err != nil {
		return nil, fmt.Errorf("--files0-from %s: %w", o.fileList, err)
	}
	c.ArgumentMemory += held
	return names, nil
}

// scanName is a bufio.SplitFunc for names that end with NUL. The last one need not.
func scanName(data []byte, atEnd bool) (advance int, name []byte, _ error) {
	if end := bytes.IndexByte(data, 0); end >= 0 {
		return end + 1, data[:end], nil
	}
	if atEnd && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
