package command

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"mrx/internal/job"
	"mrx/internal/storage/scratch"
)

// ArchiveSuffix returns the end of a name that marks an archive, or "".
func ArchiveSuffix(name string) string {
	for _, suffix := range []string{".zip", ".jar", ".tar", ".tar.gz", ".tgz"} {
		if strings.HasSuffix(strings.ToLower(name), suffix) {
			return suffix
		}
	}
	return ""
}

// unpack makes a directory of an archive. No entry can reach outside it.
func unpack(space *scratch.Space, root *os.Root, file job.File, content *io.SectionReader) error {
	if err := root.MkdirAll(file.Name, 0o700); err != nil {
		return err
	}
	dir, err := root.OpenRoot(file.Name)
	if err != nil {
		return err
	}
	defer dir.Close()
	switch file.Unpack {
	case ".zip", ".jar":
		return unzip(space, dir, content)
	case ".tar":
		return untar(space, dir, content)
	}
	plain, err := gzip.NewReader(content)
	if err != nil {
		return err
	}
	return untar(space, dir, plain)
}

func unzip(space *scratch.Space, dir *os.Root, content *io.SectionReader) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		if entry.Mode().IsDir() {
			continue
		}
		opened, err := entry.Open()
		if err != nil {
			return err
		}
		err = write(space, dir, entry.Name, opened)
		opened.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func untar(space *scratch.Space, dir *os.Root, content io.Reader) error {
	for archive := tar.NewReader(content); ; {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := dir.MkdirAll(filepath.Dir(entry.Name), 0o700); err != nil {
			return err
		}
		switch entry.Typeflag {
		case tar.TypeReg:
			err = write(space, dir, entry.Name, archive)
		case tar.TypeSymlink:
			err = dir.Symlink(entry.Linkname, entry.Name)
		case tar.TypeLink:
			err = dir.Link(entry.Linkname, entry.Name)
		}
		if err != nil {
			return err
		}
	}
}
