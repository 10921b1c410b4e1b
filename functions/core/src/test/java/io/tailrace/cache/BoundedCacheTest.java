package io.tailrace.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BoundedCacheTest {
  private final BoundedCache<String, String> cache = new BoundedCache<>(2500);

  @Test
  void dropsWhatWasUnusedForLongest() {
    cache.keep("a", "first", 1000);
    cache.keep("b", "second", 1000);
    assertThat(cache.search("first"::equals)).isEqualTo("first");
    cache.keep("c", "third", 1000);
    assertThat(Stream.of("a", "b", "c").map(cache::find)).containsExactly("first", null, "third");
  }

  @Test
  void aReplacedValueFreesItsRoom() {
    cache.keep("a", "first", 1000);
    for (int i = 0; i < 10; i++) {
      cache.keep("b", "version " + i, 1000);
    }
    assertThat(cache.find("a")).isEqualTo("first");
  }

  @Test
  void aValueThatOutgrowsTheCacheIsDropped() {
    String growing = cache.keep("a", "first", 2000);
    assertThat(cache.keep("a", growing, 2000)).isEqualTo("first");
    assertThat(cache.find("a")).isNull();
  }
}
