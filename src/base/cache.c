#include "base/cache.h"

#include "base/memory.h"
#include "base/number.h"

#include <omp.h>
#include <pthread.h>
#include <stdbool.h>

// Idle entries stay while all entries take less than this share of the memory.
#define IDLE_SHARE 0.4

typedef struct {
  size_t count, block;
  BlockWork *work;
  void *context;
  size_t taken, done; // These count items.
} Job;

typedef struct Entry {
  struct Entry *next;
  CacheRecipe recipe;
  int level, holders;
  void *data;  // It is NULL while the entry is being built.
  Job *job;    // The work that its builder shares among waiting threads.
  Arena arena; // It holds the entry itself too.
} Entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Entry *entries; // Those that were asked for last come first.
static _Thread_local Entry *held[CACHE_LEVELS], *building;

static size_t block_at(const Job *job, size_t first) {
  return job->count - first < job->block ? job->count - first : job->block;
}

// Does a block, without the lock; if none is left, waits for a change.
static void help(Job *job) {
  if (!job || job->taken == job->count) {
    pthread_cond_wait(&changed, &mutex);
    return;
  }
  const size_t first = job->taken, count = block_at(job, first);
  job->taken += count;
  pthread_mutex_unlock(&mutex);
  job->work(job->context, first, count);
  pthread_mutex_lock(&mutex);
  if ((job->done += count) == job->count)
    pthread_cond_broadcast(&changed);
}

void cache_spread(size_t count, size_t block, BlockWork *work, void *context) {
  Job job = {count, block, work, .context = context};
  if (count <= block) {
    if (count)
      work(context, 0, count);
    return;
  }
  if (!building || !omp_in_parallel()) {
#pragma omp parallel for schedule(dynamic)
    for (size_t first = 0; first < count; first += block)
      work(context, first, block_at(&job, first));
    return;
  }
  MemoryRescue *rescue = memory_set_rescue(NULL); // Other threads are at work on this stack's job.
  pthread_mutex_lock(&mutex);
  building->job = &job;
  pthread_cond_broadcast(&changed);
  while (job.done < count)
    help(&job);
  building->job = NULL;
  pthread_mutex_unlock(&mutex);
  memory_set_rescue(rescue);
}

static Entry **link_to(int level, uint64_t key) {
  Entry **link = &entries;
  while (*link && ((*link)->level != level || (*link)->recipe.key != key))
    link = &(*link)->next;
  return link;
}

static void drop(Entry **link) {
  Entry entry = **link;
  *link = entry.next;
  arena_free(&entry.arena);
}

// Returns the bytes of the entries that are held, and of the new one.
static double make_room(double needed) {
  for (const Entry *entry = entries; entry; entry = entry->next)
    needed += entry->holders ? entry->recipe.bytes : 0;
  double total = needed;
  int idle = 0;
  for (Entry **link = &entries; *link;) {
    const Entry *entry = *link;
    if (!entry->holders && (idle == CACHE_IDLE_ENTRIES ||
                            total + entry->recipe.bytes > IDLE_SHARE * memory_per_rank())) {
      drop(link);
      continue;
    }
    idle += !entry->holders;
    total += entry->holders ? 0 : entry->recipe.bytes;
    link = &(*link)->next;
  }
  return needed;
}

// If memory runs out, the entry must be withdrawn before the thread jumps to its own rescue.
static void *follow_recipe(CacheRecipe *recipe, Arena *arena, bool *ran_out, Error *err) {
  MemoryRescue rescue;
  memory_set_rescue(&rescue);
  if (setjmp(rescue.target)) {
    *ran_out = true;
    return NULL;
  }
  return recipe->build(recipe->context, arena, &recipe->bytes, err);
}

// Builds an entry, and gives up the lock while it does so.
static Entry *build(int level, CacheRecipe recipe, bool *ran_out, Error *err) {
  const double needed = make_room(recipe.bytes);
  if (needed > memory_per_rank()) {
    error_write(
        err, "the cases in progress need %s of memory, and this rank has %s; use fewer --threads",
        bytes_text(needed).text, bytes_text(memory_per_rank()).text);
    return NULL;
  }
  Arena arena = {0};
  Entry *entry = ARENA_NEW(&arena, Entry, 1);
  *entry = (Entry){entries, recipe, level, .holders = 1, .arena = arena};
  building = entries = entry;
  pthread_mutex_unlock(&mutex);
  void *data = follow_recipe(&recipe, &entry->arena, ran_out, err);
  memory_set_rescue(NULL);
  pthread_mutex_lock(&mutex);
  building = NULL;
  entry->data = data;
  entry->recipe = recipe;
  pthread_cond_broadcast(&changed);
  if (data)
    return entry;
  Entry **link = link_to(level, recipe.key);
  if (*link)
    drop(link);
  return NULL;
}

static Entry *take(Entry **link) {
  Entry *entry = *link;
  *link = entry->next;
  entry->next = entries;
  entry->holders++;
  return entries = entry;
}

void *cache_get(int level, CacheRecipe recipe, Error *err) {
  if (held[level] && held[level]->recipe.key == recipe.key)
    return held[level]->data;
  MemoryRescue *rescue = memory_set_rescue(NULL); // A jump would leave the lock taken.
  bool ran_out = false;
  pthread_mutex_lock(&mutex);
  for (int above = level; above < CACHE_LEVELS; held[above++] = NULL)
    if (held[above])
      held[above]->holders--;
  Entry **link;
  while (*(link = link_to(level, recipe.key)) && !(*link)->data)
    help((*link)->job);
  held[level] = *link ? take(link) : build(level, recipe, &ran_out, err);
  pthread_mutex_unlock(&mutex);
  memory_set_rescue(rescue);
  if (ran_out)
    memory_run_out();
  return held[level] ? held[level]->data : NULL;
}
