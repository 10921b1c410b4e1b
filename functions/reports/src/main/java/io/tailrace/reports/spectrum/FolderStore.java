package io.tailrace.reports.spectrum;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.UUID;

/** A store on the local disk, laid out as the one on S3. */
public record FolderStore(Path root) implements Store {
  @Override
  public Optional<byte[]> read(String name) {
    try {
      return Optional.of(Files.readAllBytes(root.resolve(name)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", name, e);
    }
  }

  @Override
  public void write(String name, String mediaType, byte[] content) {
    Path file = root.resolve(name);
    Path draft = file.resolveSibling("." + UUID.randomUUID());
    try {
      Files.createDirectories(file.getParent());
      Files.move(Files.write(draft, content), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw failure("write", name, e);
    }
  }

  @Override
  public String locate(String name) {
    return root.resolve(name).toString();
  }

  private SpectrumFailed failure(String verb, String name, IOException cause) {
    return new SpectrumFailed(
        "Cannot %s %s (%s). The store must be a folder that you can write to."
            .formatted(verb, locate(name), cause));
  }
}
