package io.tailrace;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.tailrace.sql.Dialects;
import io.tailrace.testing.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Data moves one way, so a new format is one decoder and a new database is one package. */
class ArchitectureTest {
  private static final List<String> MODULES =
      List.of("core", "sql", "source", "aws", "reports", "lambda", "cli");
  private static final JavaClasses ALL = classesOf(MODULES);

  /** The URL's driver, {@link Dialects}, and what continues that in modules which it cannot see. */
  private static final String REGISTRIES = ".*(Dialects|JdbcUrl\\$Driver)(\\$.*)?";

  private static JavaClasses classesOf(List<String> modules) {
    return new ClassFileImporter()
        .importPaths(modules.stream().map(module -> folder(module, "target/classes")).toList());
  }

  private static Path folder(String module, String path) {
    return Repository.file("functions/" + module + "/" + path);
  }

  @Test
  void coreKnowsNeitherJdbcNorAws() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "software.amazon..", "com.amazonaws..")
        .check(classesOf(List.of("core")));
  }

  @Test
  void decodersAndWritersNeverMeet() {
    forbid(
        "io.tailrace.decode..",
        "io.tailrace.engine..",
        "io.tailrace.merge..",
        "io.tailrace.schema..");
    for (String writer : List.of("rules", "schema", "merge", "engine", "sql")) {
      forbid("io.tailrace." + writer + "..", "io.tailrace.decode..");
    }
  }

  @Test
  void onlyADatabasesOwnPackageUsesItsDriver() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..postgres..", "..mysql..", "io.tailrace.sql.connect")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.postgresql..", "com.mysql..")
        .check(ALL);
  }

  @Test
  void onlyTheRegistriesNameADatabasesPackage() {
    for (String database : List.of("io.tailrace..mysql..", "io.tailrace..postgres..")) {
      noClasses()
          .that()
          .resideOutsideOfPackage(database)
          .and()
          .haveNameNotMatching(REGISTRIES)
          .should()
          .dependOnClassesThat()
          .resideInAPackage(database)
          .check(ALL);
    }
  }

  @Test
  void onlyTheRegistriesAskWhichDatabaseItIs() {
    for (Dialects database : Dialects.values()) {
      noClasses()
          .that()
          .haveNameNotMatching(REGISTRIES)
          .should()
          .accessField(Dialects.class, database.name())
          .check(ALL);
    }
  }

  @Test
  void theCostReportStandsApart() {
    forbid(
        "io.tailrace.reports.spectrum..",
        "io.tailrace.engine..",
        "io.tailrace.decode..",
        "io.tailrace.rules..");
  }

  @Test
  void noPackagesDependOnEachOther() {
    slices().matching("io.tailrace.(**)").should().beFreeOfCycles().check(ALL);
  }

  @Test
  void eachClassNameIsUsedOnce() {
    assertThat(
            ALL.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void eachPackageSaysWhatItIsFor() {
    assertThat(MODULES.stream().flatMap(ArchitectureTest::packageFolders))
        .allSatisfy(folder -> assertThat(folder.resolve("package-info.java")).exists());
  }

  private static Stream<Path> packageFolders(String module) {
    return ALL.stream()
        .map(type -> folder(module, "src/main/java/" + type.getPackageName().replace('.', '/')))
        .distinct()
        .filter(Files::isDirectory);
  }

  private static void forbid(String from, String... to) {
    noClasses()
        .that()
        .resideInAPackage(from)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(to)
        .check(ALL);
  }
}
