-- Puts the entry in place of the part of the log that was read.
-- ARGV: that of contexts.lua, the length and the marker that were read, those of entry.lua.
local length, marker = tonumber(ARGV[1]), ARGV[2]
if begins_as_read(log, length, marker) then
  local later = redis.call('GETRANGE', log, length, -1)
  replace_with_entry(log)
  if later ~= '' then
    redis.call('APPEND', log, later)
  end
  redis.call('EXPIRE', log, ttl)
end
