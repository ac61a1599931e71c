-- Adds a piece to a large entry. KEYS: upload. ARGV: piece, seconds to live, "obey" or "exceed".
local upload, piece, seconds, memory_limit = KEYS[1], unpack(ARGV)
if memory_limit == 'exceed' then
  exceed_memory_limit(upload)
end
redis.call('APPEND', upload, piece)
redis.call('EXPIRE', upload, seconds)
