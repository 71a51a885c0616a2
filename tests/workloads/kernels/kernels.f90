! Slow, mended and well-written kernels in Fortran. README.md has the form of the marks.
module kernels
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp) :: sink
contains
  subroutine row_stencil(next, now, n)
    integer, intent(in) :: n
    real(dp) :: next(n, n), now(n, n)
    integer :: i, j
    do i = 2, n - 1
      do j = 2, n - 1
        next(i, j) = now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1) ! row_stencil: memory stride
      end do
    end do
  end subroutine

  subroutine row_stencil_mended(next, now, n)
    integer, intent(in) :: n
    real(dp) :: next(n, n), now(n, n)
    integer :: i, j
    do j = 2, n - 1
      do i = 2, n - 1
        next(i, j) = now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1)
      end do
    end do
  end subroutine

  subroutine norm(x, n)
    integer, intent(in) :: n
    real(dp) :: x(n), total
    integer :: i
    total = 0
    do 10 i = 1, n
      total = total + x(i)**2 ! norm: chain scalar | -march=native
10  continue
    sink = total
  end subroutine

  subroutine norm_mended(x, n)
    integer, intent(in) :: n
    real(dp) :: x(n), total
    integer :: i
    total = 0
    !$omp simd reduction(+:total)
    do i = 1, n
      total = total + x(i)**2
    end do
    sink = total
  end subroutine

  subroutine shared_norm(x, n)
    integer, intent(in) :: n
    real(dp) :: x(n), total
    integer :: i
    total = 0
    !$omp parallel do reduction(+:total) num_threads(1)
    do i = 1, n
      total = total + x(i)**2 ! shared_norm: chain scalar | -march=native
    end do
    sink = total
  end subroutine

  subroutine shared_norm_mended(x, n)
    integer, intent(in) :: n
    real(dp) :: x(n), total
    integer :: i
    total = 0
    !$omp parallel do simd reduction(+:total) num_threads(1)
    do i = 1, n
      total = total + x(i)**2
    end do
    sink = total
  end subroutine

  subroutine polynomial(y, x, n)
    integer, intent(in) :: n
    real(dp) :: y(n), x(n)
    integer :: i
    do i = 1, n
      y(i) = ((2 * x(i) + 3) * x(i) + 4) * x(i) + 5 ! polynomial: - scalar | -O3 -march=native
    end do
  end subroutine

  subroutine ratios(y, x, n, scale)
    integer, intent(in) :: n
    real(dp) :: y(n), x(n), scale
    integer :: i
    !$omp simd
    do i = 1, n
      y(i) = x(i) / scale ! ratios: divide
    end do
  end subroutine

  subroutine ratios_mended(y, x, n, scale)
    integer, intent(in) :: n
    real(dp) :: y(n), x(n), scale, inverse
    integer :: i
    inverse = 1 / scale
    !$omp simd
    do i = 1, n
      y(i) = x(i) * inverse
    end do
  end subroutine

  subroutine small_stencil(next, now, n)
    integer, intent(in) :: n
    real(dp) :: next(n, n), now(n, n)
    integer :: i, j
    do j = 2, n - 1
      !$omp simd
      do i = 2, n - 1
        next(i, j) = now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1) ! small_stencil: good
      end do
    end do
  end subroutine

  subroutine tridiagonal(y, x, n)
    integer, intent(in) :: n
    real(dp) :: y(n), x(n)
    integer :: i
    do i = 2, n
      y(i) = x(i) - 0.25_dp * y(i - 1) ! tridiagonal: good
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  character(32) :: name, word
  real(dp), allocatable :: a(:), b(:)
  real(dp) :: seconds
  real(dp), volatile :: scale = 3
  integer, volatile :: side = 2000, few = 1024, edge = 100
  integer(8) :: start, time, rate, calls, call
  call get_command_argument(1, name)
  call get_command_argument(2, word)
  read (word, *) seconds
  allocate (a(side**2), b(side**2), source=1.5_dp)
  call system_clock(start, rate)
  time = start
  calls = 0
  do while (time - start < seconds * rate)
    select case (name)
    case ("row_stencil"); call row_stencil(a, b, side)
    case ("row_stencil_mended"); call row_stencil_mended(a, b, side)
    case ("norm"); do call = 1, 1000; call norm(a, few); end do
    case ("norm_mended"); do call = 1, 1000; call norm_mended(a, few); end do
    case ("shared_norm"); do call = 1, 100; call shared_norm(a, 32 * few); end do
    case ("shared_norm_mended"); do call = 1, 100; call shared_norm_mended(a, 32 * few); end do
    case ("polynomial"); do call = 1, 1000; call polynomial(a, b, few); end do
    case ("ratios"); do call = 1, 1000; call ratios(a, b, few, scale); end do
    case ("ratios_mended"); do call = 1, 1000; call ratios_mended(a, b, few, scale); end do
    case ("small_stencil"); do call = 1, 100; call small_stencil(a, b, edge); end do
    case ("tridiagonal"); do call = 1, 1000; call tridiagonal(a, b, few); end do
    case default; stop 2
    end select
    calls = calls + 1
    call system_clock(time)
  end do
  print *, real(time - start, dp) / rate / calls
end program
