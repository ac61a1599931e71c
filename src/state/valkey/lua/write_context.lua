-- Appends a commit or replaces the log, and then forgets the caller's least recently used contexts.
-- ARGV: that of contexts.lua, "append" or "replace", max_contexts, max_idle_bytes, those of entry.lua.
local mode, max_contexts, max_idle_bytes = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local length = mode == 'append' and append_entry(log) or replace_with_entry(log)

-- Contexts that each keep to an even share of the limit cannot exceed it together.
if touch() or length > max_idle_bytes / max_contexts then
  local idle_bytes = 0
  for position, idle in ipairs(redis.call('ZREVRANGE', by_use, 1, -1)) do
    idle_bytes = idle_bytes + redis.call('STRLEN', idle)
    if position >= max_contexts or idle_bytes > max_idle_bytes then
      redis.call('UNLINK', idle)
      redis.call('ZREM', by_use, idle)
    end
  end
end
return length
