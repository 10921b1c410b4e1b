package io.tailrace.cli;

import java.util.ResourceBundle;
import picocli.CommandLine.IVersionProvider;

/** Reads the version only when it is asked for, since a search for a bundle opens every jar. */
final class BuildVersion implements IVersionProvider {
  @Override
  public String[] getVersion() {
    ResourceBundle build = ResourceBundle.getBundle("io.tailrace.cli.build");
    return new String[] {"tailrace " + build.getString("build.version")};
  }
}
